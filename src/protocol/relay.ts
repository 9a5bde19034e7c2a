/** What a relay and its peers say to each other in the clear. A phone loads this, so zod is mini. */
import * as z from 'zod/mini';

export const relayLimits = {
  frameBytes: 64 * 1024,
  claims: 500,
  connectionsPerDevice: 32,
  pendingRequests: 1000,
} as const;

/** The computer is expected back. */
export const RECONNECTING = -32011;
export const OFFLINE = -32010;

/** A peer's Ed25519 public key. */
export const PeerId = z.string().check(z.regex(/^[\w-]{43}$/));
const Short = z.string().check(z.maxLength(300));

/** What a plan counts. A device or guest is named by its id, a session by an opaque handle. */
export const ClaimKind = z.enum(['devices', 'guests', 'sessions']);
export type ClaimKind = z.infer<typeof ClaimKind>;

const Quota = z.object({ used: z.number(), most: z.nullable(z.number()) });
export const Usage = z.object({
  plan: z.nullable(Short),
  devices: Quota,
  guests: Quota,
  sessions: Quota,
});
export type Usage = z.infer<typeof Usage>;

export const Hello = z.strictObject({
  type: z.literal('hello'),
  id: PeerId,
  signature: Short,
  as: z.discriminatedUnion('role', [
    z.strictObject({ role: z.literal('device'), computer: PeerId }),
    /** `instance` tells a daemon's own stale connection from another daemon's with the same key. */
    z.strictObject({ role: z.literal('computer'), instance: Short, invite: z.optional(Short) }),
  ]),
});
export type Hello = z.infer<typeof Hello>;

/** Only a computer may ask. Every answer describes its account. */
export const Ask = z.discriminatedUnion('for', [
  /** All that it holds of one kind, from now on. */
  z.strictObject({ for: ClaimKind, names: z.array(PeerId).check(z.maxLength(relayLimits.claims)) }),
  z.strictObject({ for: z.literal('account') }),
  z.strictObject({ for: z.literal('invite') }),
  z.strictObject({ for: z.literal('removal'), computer: PeerId }),
]);
export type Ask = z.infer<typeof Ask>;

export const Account = z.object({
  usage: Usage,
  computers: z.array(z.object({ id: PeerId, lastSeen: z.number() })),
  invite: z.optional(Short),
});
export type Account = z.infer<typeof Account>;

export const ToRelay = z.discriminatedUnion('type', [
  Hello,
  z.strictObject({ type: z.literal('ping') }),
  z.strictObject({ type: z.literal('ask'), n: z.int(), ask: Ask }),
]);
export type ToRelay = z.infer<typeof ToRelay>;

const Reason = z.object({
  /** `stranger`, `superseded` and `limit` will not pass by themselves. */
  code: z.enum(['malformed', 'stranger', 'superseded', 'region', 'limit', 'busy']),
  message: Short,
  /** With `region`: the relay to dial instead. */
  url: z.optional(Short),
});
export type Reason = z.infer<typeof Reason>;

export const FromRelay = z.discriminatedUnion('type', [
  z.object({ type: z.literal('challenge'), nonce: Short }),
  /** `recovery` comes once, with a new account. */
  z.object({
    type: z.literal('welcome'),
    peer: z.int(),
    servesApp: z.boolean(),
    recovery: z.optional(Short),
  }),
  z.object({ type: z.literal('refused'), reason: Reason }),
  z.object({ type: z.literal('pong') }),
  z.object({ type: z.literal('answer'), n: z.int(), account: Account }),
  z.object({ type: z.literal('denied'), n: z.int(), reason: Reason }),
  /** To a device. Either one ends any channel that it has. */
  z.object({ type: z.literal('present') }),
  z.object({
    type: z.literal('absent'),
    code: z.literal([RECONNECTING, OFFLINE]),
    requests: z.array(z.int()),
  }),
]);
export type FromRelay = z.infer<typeof FromRelay>;
export type Welcome = Extract<FromRelay, { type: 'welcome' }>;

/** A relay's "no". */
export class Refusal extends Error {
  readonly reason: Reason;

  constructor(code: Reason['code'], message: string, url?: string) {
    super(message);
    this.reason = { code, message, url };
  }
}

/** What a peer signs to prove its key. */
export function challengeText(nonce: string): string {
  return `reins relay 1 ${nonce}`;
}
