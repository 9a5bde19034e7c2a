import * as z from 'zod';
import { Settings } from '../engines.ts';
import { OperationId } from '../messages.ts';
import { Hit, Indexing, Search } from '../search.ts';
import { Session, SessionDetail } from '../sessions.ts';
import { InSession, mutation, Nothing, Path, query } from './declare.ts';

const NewSession = z.strictObject({
  engine: z.string(),
  cwd: Path,
  accountId: z.string().optional(),
  ...Settings.partial().shape,
});

export const sessionMethods = {
  'session.create': mutation({
    does: 'Creates a session. With `worktree`, it works in a new git worktree. The same operation gives the same session.',
    needs: 'own',
    params: NewSession.extend({ operationId: OperationId, worktree: z.boolean().optional() }),
    result: Session,
  }),
  'session.list': query({
    does: 'Gives the status of all sessions, newest first, or of the named ones. A reply with `deleted` holds only what changed `since`.',
    needs: 'view',
    sessionless: true,
    params: z.strictObject({
      sessionIds: z.array(z.string()).optional(),
      /** Also send `session.changed`, `session.deleted` and `history.indexing` from now on. */
      watch: z.boolean().optional(),
      /** The `mark` of an earlier reply. */
      since: z.string().max(100).optional(),
    }),
    result: z.object({
      sessions: z.array(Session),
      mark: z.string(),
      /** If present, `sessions` holds only those that changed since. */
      deleted: z.array(z.string()).optional(),
    }),
  }),
  'session.detail': query({
    does: "Gives a session's outbox, approvals and background tasks.",
    needs: 'view',
    params: InSession,
    result: SessionDetail,
  }),
  'session.configure': mutation({
    does: 'Changes the level, model or effort.',
    needs: 'own',
    params: InSession.extend(Settings.partial().shape),
    result: Session,
  }),
  'session.organize': mutation({
    does: 'Renames, pins or archives a session, or marks it read or unread.',
    needs: 'own',
    params: InSession.extend({
      title: z.string().trim().min(1, 'must not be empty').max(200).optional(),
      pinned: z.boolean().optional(),
      archived: z.boolean().optional(),
      unread: z.boolean().optional(),
    }),
    result: Session,
  }),
  'session.delete': mutation({
    does: "Removes Reins's copy of a session for good, and the engine's own only if told to.",
    needs: 'own',
    params: InSession.extend({ transcript: z.boolean().optional() }),
    result: Nothing,
  }),
  'session.handBack': mutation({
    does: 'Readies a session for a terminal, and gives the command that continues it there.',
    needs: 'own',
    params: InSession,
    result: z.object({ resumeCommand: z.string() }),
  }),
  'session.seen': query({
    does: 'Says that a person is looking at a session, so what has just happened there needs no notification.',
    needs: 'own',
    params: InSession,
    result: Nothing,
  }),
  'session.prepare': query({
    does: 'Starts the engine early, while a person types in a session or in a new one.',
    needs: 'own',
    params: z.union([InSession, NewSession]),
    result: Nothing,
  }),
  'session.stop': mutation({
    does: 'Ends the run with its commands and subagents, and holds the queue. With `runId`, only if that run is still going.',
    needs: 'prompt',
    params: InSession.extend({ runId: z.string().optional() }),
    result: Session,
  }),
  'task.stop': mutation({
    does: 'Ends one background task.',
    needs: 'prompt',
    params: InSession.extend({ taskId: z.string() }),
    result: Nothing,
  }),
  'history.search': query({
    does: 'Finds rows by their text: the newest sessions first, and in each the newest rows.',
    needs: 'own',
    params: Search,
    result: z.object({ hits: z.array(Hit), more: z.boolean(), indexing: Indexing }),
  }),
  'history.indexing': query({
    does: 'Says how much is still to be read and indexed.',
    needs: 'own',
    params: Nothing,
    result: Indexing,
  }),
} as const;
