import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as z from 'zod';
import { fromAgent } from '../../protocol/agent-messages.ts';
import type { Notification } from '../../protocol/devices.ts';
import { Level } from '../../protocol/engines.ts';
import { MessageText } from '../../protocol/messages.ts';
import type { Row } from '../../protocol/rows.ts';
import type { Hit, Search } from '../../protocol/search.ts';
import type { Session } from '../../protocol/sessions.ts';
import { titleOf } from '../sessions/records.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { isInProject } from '../workspace/paths.ts';
import { tool, type Call, type Concern, type Tool } from './tool.ts';

/** For one message of the person's, all agents together may send this many. */
const LONGEST_CHAIN = 20;
const ANSWER_MS = 30 * 60_000;
const ROWS_AROUND = 8;
const HITS = { examined: 1000, given: 20, ofOneSession: 4 };

interface Surroundings {
  sessions: Sessions;
  search(wanted: Search): Promise<{ hits: Hit[] }>;
  notify(notification: Notification): void;
  isShared(sessionId: string): boolean;
}

type Receiver = Pick<Session, 'engine' | 'level' | 'cwd' | 'worktreeOf'>;

const projectOf = ({ cwd, worktreeOf }: Receiver): string => worktreeOf ?? cwd;
const rank = (level: Level): number => Level.options.indexOf(level);
const Text = MessageText.trim().min(1);

export function sessionTools(around: Surroundings): Tool[] {
  const { sessions } = around;
  const engines = sessions.engines.map(({ info }) => info.engine);
  const summaryOf = (sessionId: string): Session => sessions.list([sessionId])[0] as Session;

  async function readAround(sessionId: string, position: number, call: Call): Promise<string> {
    const isInReach =
      call.switches.searchAll ||
      isInProject(projectOf(call.conversation.record), projectOf(summaryOf(sessionId)));
    if (sessionId !== call.sessionId && (call.isShared || !isInReach))
      throw new Error('That session is out of this one’s reach.');
    const timeline = sessions.get(sessionId).conversation.timelines.of();
    const rows = [
      ...timeline.page({ before: position }).rows.slice(-ROWS_AROUND),
      ...timeline.page({ after: position }).rows.slice(0, ROWS_AROUND + 1),
    ];
    const bodyOf = (row: Row): string =>
      row.position === position
        ? (['output', 'diff'] as const)
            .map((part) => timeline.body(row.id, part, 0).text.slice(0, 8000))
            .join('')
        : '';
    return rows
      .map((row) => `[${row.position}] ${row.kind}: ${gistOf(row).slice(0, 2000)}\n${bodyOf(row)}`)
      .join('\n');
  }

  return [
    tool({
      name: 'session_search',
      description:
        "Searches earlier Codex and Claude sessions for rows that hold every word, and gives a few from each. With a sessionId, it searches only that one. To read around a hit, call it with the hit's sessionId and position instead.",
      input: z.object({
        query: z.string().trim().max(1000).optional(),
        sessionId: z.string().optional(),
        position: z.int().optional(),
      }),
      effect: 'read',
      prepare: ({ query, sessionId, position }, call) => ({
        async run() {
          if (sessionId && position !== undefined) return readAround(sessionId, position, call);
          if (!query) throw new Error('Give a query, or a sessionId and a position.');
          const cwd = call.switches.searchAll ? undefined : projectOf(call.conversation.record);
          const only = call.isShared ? call.sessionId : sessionId;
          const limit = only ? HITS.given : HITS.examined;
          const found = await around.search({ text: query, limit, cwd, sessionId: only });
          const hits = only ? found.hits : spread(found.hits, call.sessionId);
          const lines = hits.map(({ sessionId: id, subagent, position: at, kind, snippet }) =>
            JSON.stringify({
              sessionId: id,
              title: summaryOf(id).title,
              position: subagent ? undefined : at,
              kind,
              snippet,
            }),
          );
          return lines.join('\n') || 'Nothing was found.';
        },
      }),
    }),
    tool({
      name: 'session_message',
      description:
        'Sends a message to another session, marked as coming from this one. It does not wait for an answer.',
      input: z.object({ sessionId: z.string(), text: Text }),
      // The receiver's level is what counts.
      effect: 'read',
      prepare({ sessionId, text }, call) {
        checkMaySend(call);
        if (sessionId === call.sessionId) throw new Error('That is this very session.');
        const receiver = summaryOf(sessionId);
        const concern =
          concernFor(receiver, call, sessions) ??
          (around.isShared(sessionId) ? { reason: 'That session has guests.' } : undefined);
        return {
          concern: concern && { reason: `To “${receiver.title}”. ${concern.reason}` },
          run() {
            sendAs(call, sessions.get(sessionId), text);
            return 'Sent.';
          },
        };
      },
    }),
    tool({
      name: 'session_start',
      description:
        'Starts a session of either engine in this folder, for example to review your work. With wait, it returns the answer.',
      input: z.object({
        engine: z.enum(engines),
        text: Text,
        wait: z.boolean().optional(),
        level: Level.optional(),
      }),
      effect: 'write',
      reason: 'It starts another agent, at your cost.',
      limitMs: ANSWER_MS,
      prepare({ engine, text, wait, level: asked }, call) {
        checkMaySend(call);
        const { cwd, worktreeOf, engine: own, accountId } = call.conversation.record;
        const level =
          asked ?? (rank(call.level) > rank('edit') && engine !== own ? 'edit' : call.level);
        return {
          concern: concernFor({ engine, level, cwd, worktreeOf }, call, sessions),
          async run(signal) {
            checkMaySend(call);
            const wanted = {
              engine,
              cwd,
              level,
              operationId: randomUUID(),
              accountId: engine === own ? accountId : undefined,
            };
            const { sessionId } = sessions.create(wanted, (id) =>
              call.conversation.stores.records.update(id, { worktreeOf, title: titleOf(text) }),
            );
            const session = sessions.get(sessionId);
            sendAs(call, session, text);
            return wait
              ? `Session ${sessionId} answered:\n\n${await answerOf(session, signal)}`
              : `Started session ${sessionId}.`;
          },
        };
      },
    }),
    tool({
      name: 'notify',
      description:
        "Notifies the user's devices. They are told anyway when you finish or need approval.",
      input: z.object({ text: z.string().trim().min(1).max(200) }),
      effect: 'write',
      prepare: ({ text }, { conversation, sessionId }) => ({
        run() {
          around.notify({ title: conversation.record.title, body: text, sessionId });
          return 'Notified.';
        },
      }),
    }),
  ];
}

/** The caller is the newest session, so its own rows, earlier searches among them, would come first. */
function spread(hits: Hit[], caller: string): Hit[] {
  const bySession = Map.groupBy(hits, ({ sessionId }) => sessionId);
  bySession.delete(caller);
  return [...bySession.values()]
    .flatMap((some) => some.slice(0, HITS.ofOneSession))
    .slice(0, HITS.given);
}

function checkMaySend({ isShared, conversation }: Call): void {
  if (isShared) throw new Error('This session has guests, so it cannot reach other sessions.');
  if (conversation.outbox.chain().length >= LONGEST_CHAIN) {
    throw new Error(
      `Agents have sent ${LONGEST_CHAIN} messages since the user last wrote. Stop, and report to the user.`,
    );
  }
}

function concernFor(
  receiver: Receiver,
  { conversation, level }: Call,
  { engines }: Sessions,
): Concern | undefined {
  const sender = conversation.record;
  // As the composer names it: Codex's “Full auto” is not `auto`.
  const label = engines
    .find(({ info }) => info.engine === receiver.engine)
    ?.info.levels.find((one) => one.level === receiver.level)?.label;
  if (projectOf(receiver) !== projectOf(sender))
    return { reason: `It is in another project, ${projectOf(receiver)}.` };
  if (rank(receiver.level) > rank(level))
    return { reason: `It runs at a higher level, “${label}”.` };
  if (receiver.engine !== sender.engine && rank(receiver.level) > rank('edit'))
    return { reason: `It runs at “${label}”, which this engine has no equal of.` };
  return undefined;
}

function sendAs(call: Call, receiver: OpenSession, text: string): void {
  checkMaySend(call);
  const { record, engine, outbox } = call.conversation;
  const message = {
    operationId: randomUUID(),
    text: fromAgent(record.sessionId, text),
    queue: true,
  };
  receiver.send(message, {
    by: `${engine.info.label}, in “${record.title}”`,
    origin: outbox.chain().origin,
  });
}

/** Once nobody waits for the answer, the work on it stops. */
async function answerOf({ runner, conversation }: OpenSession, signal: AbortSignal) {
  await Promise.race([runner.rested(), once(signal, 'abort')]);
  if (signal.aborted) runner.stop();
  const { sessionId, problem } = conversation.record;
  if (problem) throw new Error(`Session ${sessionId} failed: ${problem.message}`);
  const last = conversation.timelines
    .of()
    .page()
    .rows.findLast((row) => row.kind === 'assistant' || row.kind === 'plan' || isCutShort(row));
  if (!last || isCutShort(last))
    throw new Error(`Session ${sessionId} stopped before it answered.`);
  return gistOf(last);
}

function isCutShort(row: Row): boolean {
  if (row.kind === 'notice') return row.topic === 'stopped' || row.topic === 'interrupted';
  return row.status === 'interrupted';
}

function gistOf(row: Row): string {
  if ('text' in row) return row.text;
  if (row.kind === 'command') return row.command;
  if (row.kind === 'edit') return row.files.map(({ path }) => path).join(', ');
  return row.kind === 'tool' ? `${row.name} ${row.argument}` : '';
}
