import * as z from 'zod';
import { Part, Row } from './rows.ts';

/** A session's timeline, or, with the id of one of its `subagent` rows, that child's. */
export const TimelineRef = z.strictObject({
  sessionId: z.string(),
  subagent: z.string().optional(),
});
export type TimelineRef = z.infer<typeof TimelineRef>;

/** How much history someone holds: a rewrite raises the generation, a settlement the epoch. */
export const HistoryMark = z.strictObject({ generation: z.int(), epoch: z.int() });
export type HistoryMark = z.infer<typeof HistoryMark>;

/** Every row with `from <= position < to`, oldest first. The two edges are its cursors. */
export const Page = z.object({
  ...HistoryMark.shape,
  from: z.number(),
  to: z.number(),
  hasOlder: z.boolean(),
  hasNewer: z.boolean(),
  rows: z.array(Row),
});
export type Page = z.infer<typeof Page>;

/** Starts a lease. `rows` are those settled since the client's mark, and `overlay` the open ones. */
const Snapshot = z.discriminatedUnion('type', [
  z.object({ type: z.literal('reset'), page: Page, overlay: z.array(Row) }),
  z.object({
    type: z.literal('catch-up'),
    since: HistoryMark,
    epoch: z.number(),
    rows: z.array(Row),
    overlay: z.array(Row),
  }),
]);

/** Takes the timeline to its next revision. */
const Step = z.discriminatedUnion('type', [
  /** A row enters the overlay, or changes there. */
  z.object({ type: z.literal('open'), row: Row }),
  z.object({ type: z.literal('text'), position: z.number(), text: z.string() }),
  z.object({ type: z.literal('grow'), position: z.number(), part: Part, length: z.number() }),
  /** A row enters history, or changes there. With `streamed`, its text is what was already sent. */
  z.object({
    type: z.literal('settle'),
    epoch: z.number(),
    row: Row,
    streamed: z.boolean().optional(),
  }),
]);
export type Step = z.infer<typeof Step>;

export const Change = z.union([Snapshot, Step]).and(z.object({ revision: z.number() }));
export type Change = z.infer<typeof Change>;
