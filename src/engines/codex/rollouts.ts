/** Codex's transcripts: `sessions/YYYY/MM/DD/rollout-<time>-<thread id>.jsonl`. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { lockedAmong } from '../../platform/file-locks.ts';
import { isPoorTitle } from '../../protocol/titles.ts';
import type { Description, Entry, NameList, Stretch, Transcripts } from '../engine.ts';
import { timeOf } from '../facts.ts';
import { namesIn } from '../files.ts';
import { subagentId } from './items.ts';
import { joinRollouts } from './join-rollouts.ts';
import { codexHome } from './profile.ts';
import { readerFor } from './rollout-lines.ts';
import type { Line } from './rollout-records.ts';
import { waitsOnSharedServer } from './shared-server.ts';
import { threadNames } from './thread-names.ts';

/** A revert goes on in a new file, whose name has a second id. Old files may be compressed. */
const NAME =
  /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_([\da-f-]{36}))?\.jsonl(?:\.zst)?$/i;

export function codexTranscripts(
  env: NodeJS.ProcessEnv,
  engine: { holds(threadId: string): boolean; remove(threadId: string): Promise<void> },
): Transcripts {
  const home = codexHome(env);
  const folders = [
    { path: join(home, 'sessions'), depth: 3 },
    { path: join(home, 'archived_sessions'), depth: 0 },
  ];
  const names = threadNames(home);
  /** The newest file of each thread, and each file by its own id. */
  const [newest, byFileId] = [new Map<string, string>(), new Map<string, string>()];

  function idOf(path: string): string | undefined {
    const [, threadId, fileId = threadId] = NAME.exec(basename(path)) ?? [];
    if (!threadId || !fileId || !existsSync(path)) return threadId;
    byFileId.set(fileId, path);
    const known = newest.get(threadId);
    if (!known || !existsSync(known) || revision(path) > revision(known))
      newest.set(threadId, path);
    return threadId;
  }

  function find(files: Map<string, string>, id: string): string | undefined {
    const present = (): string | undefined =>
      [files.get(id)].find((path) => path && existsSync(path));
    if (present()) return present();
    // Newest first, since what is not known yet has mostly just been made.
    for (const path of folders
      .values()
      .flatMap(({ path: folder, depth }) => filesIn(folder, depth))) {
      if (path.includes(id)) idOf(path);
      if (present()) break;
    }
    return present();
  }

  return {
    folders,
    idOf,
    locate: (threadId) => find(newest, threadId),
    locateChild: (_, rowId) => find(newest, rowId.slice(subagentId('').length)),
    baseOf(firstLine) {
      const base = (firstLine as Line | undefined)?.payload?.history_base;
      const path = base && find(byFileId, base.thread_id);
      return path ? { path, length: base.end_byte_offset } : undefined;
    },
    supersedes: (fileName, other) => revision(fileName) > revision(other),
    reader: (firstLine) => readerFor(firstLine as Line | undefined),
    cutBefore: (_, earlier) => turnBegunAfter(earlier as Iterable<Entry<Line>>),
    join: (stretches) => joinRollouts(join(home, 'sessions'), stretches as Stretch<Line>[]),
    describe: (head, { first }) => describe(head as Line | undefined, first, names),
    timeOf,
    names,
    openElsewhere(only) {
      const locks = join(home, 'thread-writer-locks');
      const others = namesIn(locks)
        .filter((name) => name.includes(only ?? ''))
        .filter((name) => !name.startsWith('.') && !engine.holds(basename(name, '.lock')));
      const locked = lockedAmong(others.map((name) => join(locks, name)));
      return new Set(locked.map((path) => basename(path, '.lock')));
    },
    waitsElsewhere: (threadId, turn) => turn === 'begun' && waitsOnSharedServer(home, threadId),
    perishable: () => [],
    remove: (threadId) => engine.remove(threadId),
  };
}

/** The turn that has started in these lines, unless a message in them has begun it. */
function turnBegunAfter(earlier: Iterable<Entry<Line>>): string | undefined {
  for (const {
    line: { payload },
  } of earlier) {
    if (payload?.type === 'task_started') return payload.turn_id;
    if (payload?.type === 'user_message' || payload?.item?.type === 'UserMessage') break;
  }
  return undefined;
}

/** The second id is made from the time, so a later file has a greater one. */
function revision(path: string): string {
  return NAME.exec(basename(path))?.[2] ?? '';
}

function* filesIn(folder: string, depth: number): Generator<string> {
  for (const name of namesIn(folder).toSorted().toReversed()) {
    if (depth === 0) yield join(folder, name);
    else yield* filesIn(join(folder, name), depth - 1);
  }
}

function describe(
  head: Line | undefined,
  lines: Iterable<Entry>,
  names: NameList,
): Description | undefined {
  const { id = '', cwd, source } = head?.payload ?? {};
  if (!cwd || (typeof source === 'object' && source?.subagent)) return undefined;
  const reader = readerFor(head);
  let prompt: string | undefined;
  for (const entry of lines) {
    const said = reader
      .read(entry, () => [])
      .find((fact) => fact.type === 'row' && fact.row.kind === 'user');
    if (said?.type !== 'row' || said.row.kind !== 'user') continue;
    const isPoor = isPoorTitle(said.row.text);
    if (prompt === undefined || !isPoor) prompt = said.row.text;
    if (!isPoor) break;
  }
  if (prompt === undefined) return undefined;
  return { cwd, title: names.read().get(id) ?? { text: prompt, source: 'prompt' } };
}
