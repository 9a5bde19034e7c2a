import * as z from 'zod';
import { imageTypes } from './limits.ts';

/** Every status but `running` is final. */
export const RowStatus = z.enum(['running', 'done', 'failed', 'declined', 'interrupted']);
export type RowStatus = z.infer<typeof RowStatus>;

export const ImageRef = z.object({ imageId: z.string(), mediaType: z.enum(imageTypes) });
export type ImageRef = z.infer<typeof ImageRef>;

/** Something that a tool sent along with a person's words, such as the file open in an editor. */
export const MessageContext = z.object({
  kind: z.enum(['file', 'selection', 'other']),
  name: z.string(),
});
export type MessageContext = z.infer<typeof MessageContext>;

export const FileChange = z.object({
  path: z.string(),
  change: z.enum(['add', 'update', 'delete']),
  movedTo: z.string().optional(),
  added: z.number(),
  removed: z.number(),
});
export type FileChange = z.infer<typeof FileChange>;

export const Question = z.object({
  text: z.string(),
  header: z.string().optional(),
  /** The person may always type an answer of their own instead. */
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiple: z.boolean().optional(),
  /** The answer goes to the engine and is not kept. */
  secret: z.boolean().optional(),
});
export type Question = z.infer<typeof Question>;

/** For each question, in order, the labels chosen or the text typed. */
export const Answers = z.array(z.array(z.string().max(100_000)));
export type Answers = z.infer<typeof Answers>;

export const ChecklistItem = z.object({
  text: z.string(),
  state: z.enum(['pending', 'active', 'done']),
});
export type ChecklistItem = z.infer<typeof ChecklistItem>;

export const Choice = z.enum(['once', 'always', 'no']);
export type Choice = z.infer<typeof Choice>;

/** How the approval that a row needed was answered. `by` is a device's name, or `rule`. */
export const Decision = z.object({ choice: Choice, reason: z.string().optional(), by: z.string() });
export type Decision = z.infer<typeof Decision>;

const common = z.object({
  id: z.string(),
  status: RowStatus,
  /** It reads as `interrupted` only because its writer is gone. The transcript may yet say more. */
  presumed: z.boolean().optional(),
  decision: Decision.optional(),
});

/** What a row says, apart from its place in a timeline. */
export const RowContent = z.discriminatedUnion('kind', [
  common.extend({
    kind: z.literal('user'),
    text: z.string(),
    /** Present, and equal to `id`, if the message was sent through Reins. */
    operationId: z.string().optional(),
    /** Who wrote it, if not the owner. */
    by: z.string().optional(),
    images: z.array(ImageRef).optional(),
    context: z.array(MessageContext).optional(),
  }),
  common.extend({ kind: z.literal('assistant'), text: z.string() }),
  common.extend({ kind: z.literal('reasoning'), text: z.string() }),
  common.extend({
    kind: z.literal('command'),
    command: z.string(),
    cwd: z.string().optional(),
    exitCode: z.number().optional(),
    durationMs: z.number().optional(),
    output: z.string().optional(),
  }),
  common.extend({
    kind: z.literal('edit'),
    files: z.array(FileChange),
    /** A unified diff with a `---` and a `+++` line for each of `files`, in order. */
    diff: z.string().optional(),
    /** Why the edit failed. */
    output: z.string().optional(),
  }),
  common.extend({
    kind: z.literal('tool'),
    action: z.enum(['read', 'search', 'web', 'other']),
    /** A verb, such as `Read`, or else the tool's own name. */
    name: z.string(),
    argument: z.string(),
    /** The file that the tool looked at. */
    path: z.string().optional(),
    images: z.array(ImageRef).optional(),
    input: z.string().optional(),
    output: z.string().optional(),
  }),
  common.extend({ kind: z.literal('plan'), text: z.string() }),
  common.extend({ kind: z.literal('checklist'), items: z.array(ChecklistItem) }),
  common.extend({
    kind: z.literal('question'),
    questions: z.array(Question),
    /** A blocking question is an approval. Any other is answered with `question.answer`. */
    blocking: z.boolean(),
    answers: Answers.optional(),
  }),
  /** Its `id` names the child's own timeline. */
  common.extend({
    kind: z.literal('subagent'),
    title: z.string(),
    input: z.string().optional(),
    output: z.string().optional(),
  }),
  common.extend({
    kind: z.literal('notice'),
    topic: z.enum(['info', 'error', 'stopped', 'interrupted', 'compacted', 'cleared']),
    /** The engine tried again after this error. */
    retried: z.boolean().optional(),
    /** The session that it tells of. */
    linked: z.string().optional(),
    text: z.string(),
  }),
]);
export type RowContent = z.infer<typeof RowContent>;
export const RowKind = z.enum(RowContent.options.map(({ shape }) => shape.kind.value));
export type ContentOf<Kind extends RowContent['kind']> = Extract<RowContent, { kind: Kind }>;

/** The fields of a row that can be bulky. */
export const Part = z.enum(['text', 'command', 'input', 'output', 'diff']);
export type Part = z.infer<typeof Part>;

/** A row's head, as pages and changes carry it: the same shape live and in history. */
export const Row = RowContent.and(
  z.object({
    position: z.number(),
    revision: z.number(),
    /** The whole length of each part that is left out or cut short; `timeline.body` has it. */
    body: z.partialRecord(Part, z.number()).optional(),
  }),
);
export type Row = z.infer<typeof Row>;
export type RowOf<Kind extends Row['kind']> = Extract<Row, { kind: Kind }>;
