import * as z from 'zod';

/** `host` is for the computer itself: pairing, sharing and the relay. `join` only spends a link. */
export const Permission = z.enum(['view', 'prompt', 'approve', 'own', 'terminal', 'host', 'join']);
export type Permission = z.infer<typeof Permission>;

export const GuestRole = z.enum(['viewer', 'member', 'approver']);
export type GuestRole = z.infer<typeof GuestRole>;

export const DeviceName = z
  .string()
  .trim()
  .min(1, 'must not be empty')
  .max(60)
  .regex(/^\P{Cc}*$/u, 'must be one line');

/** What a client is, to this computer. */
export const Self = z.object({
  deviceId: z.string(),
  name: z.string(),
  computerName: z.string(),
  grant: z.array(Permission),
  /** A guest reaches this session and nothing else. */
  sessionId: z.string().optional(),
});
export type Self = z.infer<typeof Self>;

/** A device or guest that comes through the relay, or a link for one that is not used yet. */
export const RemoteDevice = z.object({
  deviceId: z.string(),
  name: z.string(),
  role: z.enum(['device', ...GuestRole.options]),
  sessionId: z.string().nullable(),
  terminal: z.boolean(),
  connected: z.boolean(),
  lastSeen: z.number().nullable(),
  expires: z.number().nullable(),
});
export type RemoteDevice = z.infer<typeof RemoteDevice>;

export const Invitation = z.object({ link: z.string(), deviceId: z.string(), expires: z.number() });
export type Invitation = z.infer<typeof Invitation>;

export const RemoteStatus = z.object({
  state: z.enum(['off', 'connecting', 'online', 'offline']),
  /** Why it is offline. */
  reason: z.string().optional(),
  relay: z.string().optional(),
  /** Where phones load the app. That server is trusted with all that they see. */
  app: z.string().optional(),
  /** The port of the relay that the daemon runs itself. */
  ownPort: z.number().optional(),
});
export type RemoteStatus = z.infer<typeof RemoteStatus>;

const Key = z.base64url().max(200);

/** A browser has one subscription for all its computers, so it brings the keys that sign for it. */
export const PushTarget = z.strictObject({
  endpoint: z.string().max(2000),
  keys: z.strictObject({ p256dh: Key, auth: Key }),
  vapid: z.strictObject({ publicKey: Key, privateKey: Key }),
});
export type PushTarget = z.infer<typeof PushTarget>;

export interface Notification {
  title: string;
  body: string;
  sessionId?: string;
}
