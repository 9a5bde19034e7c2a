import { randomUUID } from 'node:crypto';
import { CONTINUE } from '../../protocol/agent-messages.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Row } from '../../protocol/rows.ts';
import type { Session } from '../../protocol/sessions.ts';
import type { Conversation } from '../sessions/conversation.ts';
import type { Sessions } from '../sessions/sessions.ts';

const MOST_PAGES = 30;

export function handOff(
  sessions: Sessions,
  { sessionId, engine, operationId }: Params<'session.handOff'>,
): Promise<Session> {
  const { conversation: from, runner } = sessions.get(sessionId);
  return runner.occupy(async () => {
    const { cwd, level, title, worktreeOf } = from.record;
    const rows = await recentRows(from);
    if (rows.length === 0 && from.outbox.entries().length === 0)
      throw new ReinsError('not-found', 'This session has no messages, so nothing to hand off.');
    const brief = briefOf(rows, from.engine.info.label);
    // The engines' upper levels are not equivalent.
    const wanted = {
      engine,
      cwd,
      operationId,
      accountId: from.stores.accounts.preferred(engine, worktreeOf ?? cwd),
      level: level === 'read-only' ? level : 'edit',
    } as const;
    const link = (here: Conversation, linked: string, text: string): void =>
      here.timelines
        .of()
        .put({ id: randomUUID(), kind: 'notice', status: 'done', topic: 'info', text, linked });
    const created = sessions.create(wanted, (id) => {
      const to = sessions.get(id).conversation;
      to.update({ title, worktreeOf });
      to.outbox.add({
        operationId: randomUUID(),
        text: brief,
        images: [],
        queue: true,
        by: 'Reins',
      });
      to.outbox.takeFrom(sessionId);
      from.update({ problem: null, retryAt: null });
      link(to, sessionId, `Taken over from ${from.engine.info.label}.`);
      link(from, id, `Handed off to ${to.engine.info.label}.`);
    });
    sessions.get(created.sessionId).runner.wake();
    return created;
  });
}

async function recentRows({ history, timelines }: Conversation): Promise<Row[]> {
  const rows: Row[] = [];
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const before = rows[0]?.position;
    await history.fill(undefined, before);
    const page = timelines.of().page({ before });
    rows.unshift(...page.rows);
    if (!page.hasOlder) break;
  }
  return rows;
}

/** About 30,000 characters at most, however long the session. */
function briefOf(rows: Row[], agent: string): string {
  const cut = (text: string, most: number): string =>
    text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
  const said = (kind: 'user' | 'assistant'): string[] =>
    rows.flatMap((row) => (row.kind === kind ? row.text : []));
  const requests = said('user').filter((text) => text !== CONTINUE);
  const last = requests.splice(-1);
  const files = new Set(
    rows.flatMap((row) =>
      row.kind === 'edit' && row.status === 'done' ? row.files.map(({ path }) => path) : [],
    ),
  );
  const open =
    rows
      .findLast((row) => row.kind === 'checklist')
      ?.items.filter(({ state }) => state !== 'done') ?? [];
  const list = (items: string[], most: number): string =>
    items.map((item) => `- ${cut(item.replaceAll('\n', '\n  '), most)}`).join('\n');
  // The last request leads, so that it is still there when this brief is cut for the next.
  const sections = {
    'The last request': cut(last.join(''), 10_000),
    'Earlier requests, oldest first': list([...requests.splice(0, 1), ...requests.slice(-4)], 1500),
    'Its latest answers': list(said('assistant').slice(-3), 2000),
    'Files that it edited': list([...files].slice(-30), 150),
    'Its open checklist': list(open.map(({ text }) => text).slice(0, 15), 150),
  };
  const parts = Object.entries(sections).flatMap(([heading, text]) =>
    text ? `## ${heading}\n\n${text}` : [],
  );
  return [
    `You are taking over from ${agent}, in the same folder. Check how the files stand, then finish whatever of the last request is unfinished.`,
    ...parts,
  ].join('\n\n');
}
