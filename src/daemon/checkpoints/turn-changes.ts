/** Reads turns' changes. For those of format 1, which have no authors, the turn's rows must tell. */
import { posix, relative, resolve, sep } from 'node:path';
import { realPath } from '../../platform/paths.ts';
import type { ChangedFile } from '../../protocol/changes.ts';
import type { FileChange, Row } from '../../protocol/rows.ts';
import { compare } from '../git/compare.ts';
import type { Conversation } from '../sessions/conversation.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Change } from './change.ts';
import { bornAt } from './file-times.ts';
import type { CheckpointStore } from './store.ts';
import type { Turn } from './turns.ts';

/** What a turn's rows say that the agent did. */
interface Account {
  edits: FileChange[];
  commands: string;
}

/** Oldest first. */
export async function changesIn(
  conversation: Conversation,
  store: CheckpointStore,
  turns: Turn[],
): Promise<Change[]> {
  const { checkpoints } = conversation.stores;
  const lists = await Array.fromAsync(turns, async (turn) => {
    const changes = await checkpoints.changesOf(conversation.sessionId, turn);
    if (!changes.some(({ author }) => author === 'format-1')) return changes;
    const examined = await examine(store, turn, changes, accountOf(conversation, turn));
    checkpoints.turns.replace(turn.turn, examined);
    return examined;
  });
  return lists.flat();
}

/** A change is the agent's if a command names the file, or its edits explain all the changed lines. */
async function examine(
  { objects, project: { cwd } }: CheckpointStore,
  { began }: Turn,
  changes: Change[],
  { edits, commands }: Account,
): Promise<Change[]> {
  const words = new Set(commands.split(/[\s/\\'"`;&|<>()=,]+/));
  const isNamed = (name: string): boolean =>
    words.has(name) || (/\s/.test(name) && commands.includes(name));
  const editsByPath = Map.groupBy(edits, ({ path }) => path);

  function isExplained(file: ChangedFile): boolean {
    const path = file.movedTo ?? file.path;
    // It only looks new, as when the agent moved an ignored file here.
    if (file.change === 'add' && (bornAt(cwd, path)?.latest ?? began) < began) return false;
    if (isNamed(posix.basename(path))) return true;
    if (file.change === 'delete' && path.split('/').some(isNamed)) return true;
    const own = editsByPath.get(file.path) ?? [];
    const total = (side: 'added' | 'removed'): number =>
      own.reduce((sum, edit) => sum + edit[side], 0);
    // A row that writes a whole file does not count the lines that it replaces.
    const isRewritten = own.some(({ change }) => change !== 'update');
    return (
      own.length > 0 &&
      file.added <= total('added') &&
      (isRewritten || file.removed <= total('removed'))
    );
  }

  const files = await compare(objects.git, await objects.sidesOf(changes));
  const explained = new Set(
    files.filter(isExplained).flatMap(({ path, movedTo }) => [path, movedTo]),
  );
  const otherwise = commands ? 'unexplained' : 'other';
  return changes.map((change) => {
    if (change.author !== 'format-1') return change;
    if (explained.has(change.path)) return { ...change, author: 'agent' };
    return { ...change, author: editsByPath.has(change.path) ? 'unexplained' : otherwise };
  });
}

function accountOf(
  { stores, sessionId, timelines, record }: Conversation,
  { turn }: Turn,
): Account {
  const asked = stores.checkpoints.turns.of(sessionId).filter(({ rowId }) => rowId);
  const positionOf = (one: Turn | undefined): number | undefined =>
    timelines.of().head(one?.rowId ?? '')?.position;
  const from = positionOf(asked.findLast((one) => one.turn <= turn));
  const to = positionOf(asked.find((one) => one.turn > turn));
  const rows = from === undefined ? [] : rowsOf(timelines.of(), from, to);
  // The loop also visits the rows that it adds, and so the subagents of subagents.
  for (const row of rows)
    if (row.kind === 'subagent')
      rows.push(...rowsOf(timelines.of(row.id), Number.MIN_SAFE_INTEGER));

  const inProject = (path: string): string =>
    relative(record.cwd, realPath(resolve(record.cwd, path))).replaceAll(sep, '/');
  const ran = rows.filter(
    ({ status, decision }) => status !== 'declined' && decision?.choice !== 'no',
  );
  return {
    edits: ran
      .filter((row) => row.kind === 'edit')
      .flatMap(({ files }) => files.map((file) => ({ ...file, path: inProject(file.path) }))),
    commands: ran.map(commandOf).filter(Boolean).join('\n'),
  };
}

function commandOf(row: Row): string | undefined {
  if (row.kind === 'tool' && row.action === 'other') return `${row.name} ${row.argument}`;
  return row.kind === 'command' ? row.command : undefined;
}

function rowsOf(timeline: Timeline, from: number, to = Infinity): Row[] {
  const rows: Row[] = [];
  for (let after = from; after < to;) {
    const page = timeline.page({ after });
    rows.push(...page.rows.filter(({ position }) => position < to));
    after = page.hasNewer ? page.to : Infinity;
  }
  return rows;
}
