import * as z from 'zod';
import { Approval } from './approvals.ts';
import { Level, Settings } from './engines.ts';
import { OutboxEntry } from './messages.ts';

/**
 * `working` lasts until background work has ended and nothing waits to be sent. `waiting` is a run
 * that needs an answer. `failed` is idle with a `problem`.
 */
export const SessionStatus = z.enum(['idle', 'working', 'waiting', 'stopping', 'failed']);
export type SessionStatus = z.infer<typeof SessionStatus>;

/** Why the last run ended badly. The next run clears it. */
export const Problem = z.object({
  code: z.enum([
    'engine-missing',
    'signed-out',
    'usage-limit',
    'engine-failed',
    'not-found',
    'conflict',
    'storage',
    'set-up',
  ]),
  message: z.string(),
});
export type Problem = z.infer<typeof Problem>;

export const Session = z.object({
  sessionId: z.string(),
  engine: z.string(),
  /** The engine's own id for the conversation; `null` before the first message. */
  engineSessionId: z.string().nullable(),
  cwd: z.string(),
  accountId: z.string(),
  /** When it goes on by itself, after a limit. */
  retryAt: z.number().nullable(),
  /** The project whose git worktree `cwd` is. */
  worktreeOf: z.string().nullable(),
  worktreeRemoved: z.literal(true).optional(),
  title: z.string(),
  status: SessionStatus,
  /** It is `working` or `waiting` in another program, so only there can it be answered. */
  inTerminal: z.boolean().optional(),
  /** Names the present run, for Stop. */
  runId: z.string().optional(),
  problem: Problem.optional(),
  ...Settings.shape,
  /** How many messages are neither delivered nor removed. */
  undelivered: z.number(),
  pinned: z.boolean(),
  archived: z.boolean(),
  /** Set when a run ends or a terminal adds rows. The client that shows the session clears it. */
  unread: z.boolean(),
  updatedAt: z.number(),
});
export type Session = z.infer<typeof Session>;

export const Task = z.object({ taskId: z.string(), description: z.string() });
export type Task = z.infer<typeof Task>;

/** What an open session shows beside its timeline. */
export const SessionDetail = z.object({
  session: Session,
  /** Every message that is neither delivered nor removed, in the order of sending. */
  outbox: z.array(OutboxEntry),
  approvals: z.array(Approval),
  /** Commands and subagents that run in the background. */
  tasks: z.array(Task),
  /** Present while the engine is still at another level than the chosen one. */
  levelInForce: Level.optional(),
  /** The project's own configuration files, if they are not loaded for lack of trust. */
  notLoaded: z.array(z.string()),
  /** Another program, such as a terminal, has the session open. Nothing is sent meanwhile. */
  elsewhere: z.boolean(),
  /** The size in bytes of a long transcript, while the engine is loading it for a message. */
  loading: z.number().optional(),
  /** How full the model's context was when it last answered. */
  context: z.object({ used: z.number(), size: z.number() }).optional(),
  /** Files that another running session has edited too. */
  overlaps: z.array(z.object({ path: z.string(), title: z.string() })),
  canUndoRewind: z.boolean(),
  /** Who has it open, if a guest does. */
  present: z.array(z.string()).optional(),
  /** Why no message can be sent. The rows stay readable. */
  cannotResume: z.string().optional(),
});
export type SessionDetail = z.infer<typeof SessionDetail>;

export const Project = z.object({
  /** The folder's real path. */
  cwd: z.string(),
  /** `null` until the person has answered. */
  trusted: z.boolean().nullable(),
  /** The hooks, MCP servers, settings and instructions in it that trust would load. */
  configuration: z.array(z.string()),
  isRepository: z.boolean(),
  /** By engine, the account that a new session starts with. */
  accounts: z.record(z.string(), z.string()),
  /** Runs in each new worktree. */
  setUp: z.string(),
});
export type Project = z.infer<typeof Project>;
