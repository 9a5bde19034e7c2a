import * as z from 'zod';
import { imageTypes, limits } from './limits.ts';
import { ImageRef } from './rows.ts';

export const OperationId = z.guid('must be a UUID').toLowerCase();

export const MessageText = z
  .string()
  .max(
    limits.messageCharacters,
    `a message can hold ${limits.messageCharacters} characters at most`,
  );

export const Image = z.strictObject({ mediaType: z.enum(imageTypes), data: z.base64() });
export type Image = z.infer<typeof Image>;

export const AttachedFile = z.strictObject({ name: z.string().min(1).max(255), data: z.base64() });
export type AttachedFile = z.infer<typeof AttachedFile>;

export const Message = z.strictObject({
  sessionId: z.string(),
  operationId: OperationId,
  text: MessageText,
  images: z
    .array(Image)
    .max(limits.imagesPerMessage, `a message can hold ${limits.imagesPerMessage} images at most`)
    .optional(),
  /** Saved on the computer, outside the project. The message then ends with their paths. */
  files: z.array(AttachedFile).max(limits.filesPerMessage).optional(),
  /** Wait for a turn of its own instead of joining a running one. */
  queue: z.boolean().optional(),
});
export type Message = z.infer<typeof Message>;

export const Receipt = z.object({ queueId: z.string(), operationId: z.string() });
export type Receipt = z.infer<typeof Receipt>;

export const OutboxState = z.enum([
  'stored',
  'dispatched',
  'delivered',
  'unknown',
  'refused',
  'removed',
]);
export type OutboxState = z.infer<typeof OutboxState>;

export const OutboxEntry = Receipt.extend({
  text: z.string(),
  images: z.array(ImageRef),
  state: OutboxState,
  queue: z.boolean(),
  /** It stays until the person resumes the queue or sends it now. */
  held: z.boolean(),
  /** Why it is `refused` or `unknown`. */
  reason: z.string().optional(),
  /** Who wrote it, if not the owner. */
  by: z.string().optional(),
  /** The operation that this one sends again. */
  resends: z.string().optional(),
});
export type OutboxEntry = z.infer<typeof OutboxEntry>;
