import * as z from 'zod';

/** One of an account's windows. What the engine does not report is `null`. */
export const Limit = z.object({
  name: z.string(),
  usedPercent: z.number().nullable(),
  resetsAt: z.number().nullable(),
});
export type Limit = z.infer<typeof Limit>;

export const AccountKind = z.enum(['sign-in', 'key', 'provider']);
export type AccountKind = z.infer<typeof AccountKind>;

/** It never holds a key. */
export const Account = z.object({
  /** The computer's own account has its engine's name. */
  accountId: z.string(),
  engine: z.string(),
  name: z.string(),
  kind: AccountKind,
  baseUrl: z.string().optional(),
  model: z.string().optional(),
  /** The most used first. */
  limits: z.array(Limit),
});
export type Account = z.infer<typeof Account>;

export const ApiKey = z
  .string()
  .trim()
  .regex(/^[!-~]{1,1000}$/, 'an API key is one word of plain letters, digits and signs');

/** What the person does to sign in: open an address, perhaps with a code, or run a command. */
export const SignInStep = z.object({
  url: z.string().optional(),
  code: z.string().optional(),
  command: z.string().optional(),
});
export type SignInStep = z.infer<typeof SignInStep>;

export const UsageGroup = z.enum(['day', 'project', 'model', 'account']);
export type UsageGroup = z.infer<typeof UsageGroup>;

export const UsageRow = z.object({
  name: z.string(),
  /** Tokens. `input` leaves out those read from a cache. */
  input: z.number(),
  cached: z.number(),
  output: z.number(),
  /** In US dollars, as the engine reckons it, for the part that it reports. */
  cost: z.number().nullable(),
});
export type UsageRow = z.infer<typeof UsageRow>;

export const UsageSum = UsageRow.extend({
  /** Some of the tokens, or all, have no reported cost. */
  isPartial: z.boolean(),
});
export type UsageSum = z.infer<typeof UsageSum>;

export const Check = z.object({
  name: z.string(),
  state: z.enum(['good', 'unused', 'bad']),
  message: z.string(),
});
export type Check = z.infer<typeof Check>;
