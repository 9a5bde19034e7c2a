import * as z from 'zod';
import { Answer, Approval, LoggedApproval, Rule } from './approvals.ts';
import { EngineInfo, EngineStatus, Settings } from './engines.ts';
import { Image, Message, MessageText, OperationId, OutboxEntry, Receipt } from './messages.ts';
import { Answers, Part, Row } from './rows.ts';
import { Hit, Indexing, Search } from './search.ts';
import { Project, Session, SessionDetail } from './sessions.ts';
import { HistoryMark, Page, TimelineRef } from './timeline.ts';

export type Permission = 'view' | 'prompt' | 'approve' | 'own';

interface Declaration {
  does: string;
  needs: Permission;
  params: z.ZodType;
  result: z.ZodType;
}

const query = <D extends Declaration>(method: D) => ({ ...method, mutates: false });
/** A repeat of a mutation's request id gets the first result. */
const mutation = <D extends Declaration>(method: D) => ({ ...method, mutates: true });

const Nothing = z.strictObject({});
const Path = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'must not hold a NUL character');
const InSession = z.strictObject({ sessionId: z.string() });
const InOutbox = z.strictObject({ queueId: z.string() });
const OfEngine = z.strictObject({ engine: z.string() });
const Lease = z.strictObject({ lease: z.int() });
const NewSession = OfEngine.extend({ cwd: Path, ...Settings.partial().shape });

/** Validation, authorisation, retries, the typed client and the reference all derive from this. */
export const methods = {
  'daemon.status': query({
    does: 'Says that the daemon is there.',
    needs: 'view',
    params: Nothing,
    result: z.object({ pid: z.number(), version: z.string(), port: z.number() }),
  }),
  'daemon.link': mutation({
    does: 'Makes an address that signs one browser in.',
    needs: 'own',
    params: z.strictObject({ cwd: Path.optional() }),
    result: z.object({ url: z.string() }),
  }),
  'daemon.quit': mutation({
    does: 'Ends every run, then the daemon.',
    needs: 'own',
    params: Nothing,
    result: z.object({ pid: z.number() }),
  }),

  'engine.list': query({
    does: 'Describes the engines, and names the one that a new session starts with.',
    needs: 'view',
    params: Nothing,
    result: z.object({ engines: z.array(EngineInfo), preferred: z.string() }),
  }),
  'engine.status': query({
    does: 'Asks an engine whether it is signed in, and for its models.',
    needs: 'view',
    params: OfEngine,
    result: EngineStatus,
  }),
  'engine.useKey': mutation({
    does: 'Signs an engine in with an API key.',
    needs: 'own',
    params: OfEngine.extend({
      key: z
        .string()
        .trim()
        .regex(/^[!-~]{1,1000}$/, 'an API key is one word of plain letters, digits and signs'),
    }),
    result: EngineStatus,
  }),

  'folder.list': query({
    does: 'Lists the folders in a folder, by default the home folder.',
    needs: 'own',
    params: z.strictObject({ path: Path.optional() }),
    result: z.object({
      path: z.string(),
      parent: z.string().nullable(),
      folders: z.array(z.object({ name: z.string(), path: z.string() })),
    }),
  }),
  'project.inspect': query({
    does: 'Says whether a folder is trusted, and what trust would load.',
    needs: 'own',
    params: z.strictObject({ cwd: Path }),
    result: Project,
  }),
  'project.trust': mutation({
    does: 'Gives or withholds trust, from the next run on.',
    needs: 'own',
    params: z.strictObject({ cwd: Path, trusted: z.boolean() }),
    result: Project,
  }),
  'file.read': query({
    does: "Reads a file inside the session's project.",
    needs: 'view',
    params: InSession.extend({ path: Path }),
    result: z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('image'), image: Image }),
      z.object({ type: z.literal('binary'), bytes: z.number() }),
    ]),
  }),
  'image.read': query({
    does: 'Reads an image that a row names.',
    needs: 'view',
    params: InSession.extend({ imageId: z.string() }),
    result: Image,
  }),

  'session.create': mutation({
    does: 'Creates a session. The same operation gives the same session.',
    needs: 'own',
    params: NewSession.extend({ operationId: OperationId }),
    result: Session,
  }),
  'session.list': query({
    does: 'Gives the status of all sessions, newest first, or of the named ones.',
    needs: 'view',
    params: z.strictObject({
      sessionIds: z.array(z.string()).optional(),
      /** Also send `session.changed`, `session.deleted` and `history.indexing` from now on. */
      watch: z.boolean().optional(),
    }),
    result: z.object({ sessions: z.array(Session) }),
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
  'session.prepare': query({
    does: 'Starts the engine early, while a person types in a session or in a new one.',
    needs: 'own',
    params: z.union([InSession, NewSession]),
    result: Nothing,
  }),
  'session.stop': mutation({
    does: 'Ends the run with its commands and subagents, and holds the queue.',
    needs: 'prompt',
    params: InSession,
    result: Session,
  }),
  'task.stop': mutation({
    does: 'Ends one background task.',
    needs: 'prompt',
    params: InSession.extend({ taskId: z.string() }),
    result: Nothing,
  }),

  'message.send': mutation({
    does: 'Stores a message durably and gives its receipt. The same operation runs once.',
    needs: 'prompt',
    params: Message,
    result: Receipt,
  }),
  'outbox.get': query({
    does: 'Says where a message is.',
    needs: 'view',
    params: InOutbox,
    result: OutboxEntry,
  }),
  'outbox.edit': mutation({
    does: 'Changes the text of a waiting message.',
    needs: 'prompt',
    params: InOutbox.extend({ text: MessageText }),
    result: Nothing,
  }),
  'outbox.move': mutation({
    does: 'Puts a waiting message in front of another, or last.',
    needs: 'prompt',
    params: InOutbox.extend({ before: z.string().nullable() }),
    result: Nothing,
  }),
  'outbox.sendNow': mutation({
    does: 'Sends a waiting message at once, into the running turn if there is one.',
    needs: 'prompt',
    params: InOutbox,
    result: Nothing,
  }),
  'outbox.remove': mutation({
    does: 'Discards a waiting, refused or unknown message.',
    needs: 'prompt',
    params: InOutbox,
    result: Nothing,
  }),
  'outbox.resend': mutation({
    does: 'Replaces a refused or unknown message with a new, linked operation.',
    needs: 'prompt',
    params: InOutbox.extend({ operationId: OperationId }),
    result: Receipt,
  }),
  'outbox.resume': mutation({
    does: 'Lets a held queue go on.',
    needs: 'prompt',
    params: InSession,
    result: Nothing,
  }),

  'approval.list': query({
    does: 'Lists the open approvals, questions and plans, oldest first.',
    needs: 'view',
    params: InSession.partial(),
    result: z.object({ approvals: z.array(Approval) }),
  }),
  'approval.answer': mutation({
    does: 'Answers one. The first answer wins.',
    needs: 'approve',
    params: Answer.extend({ approvalId: z.string(), digest: z.string() }),
    result: Nothing,
  }),
  'approval.log': query({
    does: "Lists a session's past approvals, and who answered.",
    needs: 'view',
    params: InSession,
    result: z.object({ log: z.array(LoggedApproval) }),
  }),
  'question.answer': mutation({
    does: 'Answers a question that does not block, by sending a message.',
    needs: 'prompt',
    params: InSession.extend({ rowId: z.string(), operationId: OperationId, answers: Answers }),
    result: Receipt,
  }),
  'rule.list': query({
    does: 'Lists the rules that "always" has saved.',
    needs: 'own',
    params: Nothing,
    result: z.object({ rules: z.array(Rule) }),
  }),
  'rule.revoke': mutation({
    does: 'Removes a rule, at once.',
    needs: 'own',
    params: z.strictObject({ ruleId: z.string() }),
    result: Nothing,
  }),

  'history.search': query({
    does: 'Finds rows by their text: the newest sessions first, and in each the newest rows.',
    needs: 'view',
    params: Search,
    result: z.object({ hits: z.array(Hit), more: z.boolean(), indexing: Indexing }),
  }),
  'history.indexing': query({
    does: 'Says how much is still to be read and indexed.',
    needs: 'view',
    params: Nothing,
    result: Indexing,
  }),

  'timeline.page': query({
    does: 'Gives the newest rows, those just before a cursor, or those from a cursor or position on.',
    needs: 'view',
    params: TimelineRef.extend({ before: z.int().optional(), after: z.int().optional() }).refine(
      ({ before, after }) => before === undefined || after === undefined,
      'give `before` or `after`, not both',
    ),
    result: Page,
  }),
  'timeline.row': query({
    does: 'Gives the head of one row.',
    needs: 'view',
    params: TimelineRef.extend({ rowId: z.string() }),
    result: Row,
  }),
  'timeline.body': query({
    does: 'Gives a piece of one part of a row. Offsets count UTF-16 units.',
    needs: 'view',
    params: TimelineRef.extend({
      rowId: z.string(),
      part: Part,
      offset: z.int().min(0).optional(),
    }),
    result: z.object({ text: z.string(), length: z.number() }),
  }),
  'timeline.watch': query({
    does: 'Takes a lease under a number of your choice: a snapshot follows, then every change.',
    needs: 'view',
    params: TimelineRef.extend({ ...Lease.shape, since: HistoryMark.optional() }),
    result: Nothing,
  }),
  'timeline.renew': query({
    does: 'Keeps a lease for 30 s more, and gives the latest revision.',
    needs: 'view',
    params: Lease,
    result: z.object({ revision: z.number() }),
  }),
  'timeline.release': query({
    does: 'Ends a lease.',
    needs: 'view',
    params: Lease,
    result: Nothing,
  }),
} as const;

export type Method = keyof typeof methods;
export type Params<M extends Method> = z.infer<(typeof methods)[M]['params']>;
export type Result<M extends Method> = z.infer<(typeof methods)[M]['result']>;
