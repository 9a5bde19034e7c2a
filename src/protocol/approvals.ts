import * as z from 'zod';
import { Answers, Choice, Decision, FileChange, Question } from './rows.ts';

/** What an engine waits for, whole. */
export const Request = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('command'), command: z.string(), cwd: z.string() }),
  z.object({ kind: z.literal('edit'), files: z.array(FileChange), diff: z.string() }),
  z.object({ kind: z.literal('tool'), name: z.string(), input: z.string() }),
  /** Wider access, such as the network, for the rest of the turn. */
  z.object({ kind: z.literal('permission'), access: z.array(z.string()) }),
  z.object({ kind: z.literal('question'), questions: z.array(Question) }),
  z.object({ kind: z.literal('plan'), text: z.string() }),
]);
export type Request = z.infer<typeof Request>;

export const Approval = Request.and(
  z.object({
    approvalId: z.string(),
    sessionId: z.string(),
    /** Of what is shown. An answer names it, so nobody approves what they have not seen. */
    digest: z.string(),
    rowId: z.string().optional(),
    reason: z.string().optional(),
    /** The title of the subagent that asks. */
    askedBy: z.string().optional(),
    /** The exact rule that `always` would save. Without one, `always` is not offered. */
    rule: z.string().optional(),
    /** The paths and folders it names that lie outside the project. */
    outside: z.array(z.string()),
  }),
);
export type Approval = z.infer<typeof Approval>;

/** `once` also accepts a plan, and answers questions with `answers`. */
export const Answer = z.strictObject({
  choice: Choice,
  /** With `no`: what the agent should do instead. */
  reason: z.string().max(100_000).optional(),
  answers: Answers.optional(),
});
export type Answer = z.infer<typeof Answer>;

export const LoggedApproval = z.object({
  approval: Approval,
  at: z.number(),
  /** `null` if the engine stopped waiting before anyone answered. */
  decision: Decision.nullable(),
});
export type LoggedApproval = z.infer<typeof LoggedApproval>;

export const Rule = z.object({ ruleId: z.string(), cwd: z.string(), rule: z.string() });
export type Rule = z.infer<typeof Rule>;
