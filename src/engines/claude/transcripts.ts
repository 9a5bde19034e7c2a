/** Claude's transcripts: `projects/<folder>/<session id>.jsonl`, with a side folder of that name. */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isAlive } from '../../platform/process-table.ts';
import { isPoorTitle } from '../../protocol/titles.ts';
import type { Description, Entry, Sample, Transcripts } from '../engine.ts';
import { timeOf } from '../facts.ts';
import { namesIn, readJson } from '../files.ts';
import { branchFinder } from './branches.ts';
import { factsOfLine } from './lines.ts';
import type { Earlier, Line } from './records.ts';
import { usageIn } from './usage.ts';

/**
 * `homes` are the folders of all accounts. `ownHosts` counts the engines that Reins itself has
 * running for a session.
 */
export function claudeTranscripts(
  homes: () => string[],
  ownHosts: (sessionId: string) => number,
): Transcripts {
  const roots = (): string[] => homes().map((home) => join(home, 'projects'));
  const running = (): Registration[] =>
    homes().flatMap((home) => runningEngines(join(home, 'sessions')));
  const found = new Map<string, string>();

  // The folder's name is made from the project's path, but not so that it could be worked out.
  function locate(sessionId: string): string | undefined {
    const known = found.get(sessionId);
    if (known && existsSync(known)) return known;
    const candidates = roots().flatMap((root) =>
      namesIn(root).map((folder) => join(root, folder, `${sessionId}.jsonl`)),
    );
    const path = candidates.find((candidate) => existsSync(candidate));
    if (path) found.set(sessionId, path);
    return path;
  }

  return {
    get folders() {
      return roots().map((path) => ({ path, depth: 1 }));
    },
    idOf(path) {
      const sessionId = /^([\da-f-]{36})\.jsonl$/i.exec(basename(path))?.[1];
      if (sessionId && !found.has(sessionId)) found.set(sessionId, path);
      return sessionId;
    },
    locate,
    locateChild,
    baseOf: () => undefined,
    reader(firstLine) {
      const isChild = (firstLine as Line | undefined)?.isSidechain === true;
      const findBranch = branchFinder();
      return {
        hasLiveIds: true,
        read(entry, earlier) {
          const { line, offset } = entry as Entry<Line>;
          // Early versions wrote a subagent's lines into its parent's file.
          const usage = usageIn(line, earlier as Earlier);
          if (line.isSidechain && !isChild) return usage;
          return [
            ...findBranch(line, earlier as Earlier),
            ...factsOfLine(line, offset, earlier as Earlier),
            ...usage,
          ];
        },
      };
    },
    cutBefore({ line }) {
      const { type, parentUuid } = line as Line;
      return (type === 'user' && parentUuid) || undefined;
    },
    describe: (_, sample) => describe(sample as Sample<Line>),
    timeOf,
    openElsewhere() {
      const open = new Set<string>();
      for (const [id, engines] of Map.groupBy(running(), ({ sessionId }) => sessionId)) {
        if (engines.length > ownHosts(id)) open.add(id);
      }
      return open;
    },
    waitsElsewhere: (id) => running().some((engine) => engine.sessionId === id && waits(engine)),
    perishable: (path) => [path, sideFolder(path)],
    async remove(sessionId) {
      const path = locate(sessionId);
      for (const doomed of path ? [path, sideFolder(path)] : []) {
        await rm(doomed, { recursive: true, force: true });
      }
    },
  };
}

export function sideFolder(path: string): string {
  return path.replace(/\.jsonl$/, '');
}

function locateChild(path: string, rowId: string): string | undefined {
  const folder = join(sideFolder(path), 'subagents');
  const about = namesIn(folder)
    .filter((name) => name.endsWith('.meta.json'))
    .find((name) => readJson<{ toolUseId?: string }>(join(folder, name))?.toolUseId === rowId);
  return about && join(folder, about.replace(/\.meta\.json$/, '.jsonl'));
}

interface Registration {
  pid: number;
  procStart?: string;
  sessionId: string;
  status?: string;
  waitingFor?: string;
}

/** Each running engine registers itself, and one that is killed leaves its entry behind. */
function runningEngines(registry: string): Registration[] {
  return namesIn(registry)
    .map((name) => readJson<Registration>(join(registry, name)))
    .filter((entry) => entry !== undefined)
    .filter((entry) => entry?.pid && entry.sessionId && isAlive(entry.pid, entry.procStart));
}

/** A menu that the person has opened, such as that of `/model`, asks nothing of them. */
function waits({ status, waitingFor }: Registration): boolean {
  return status === 'waiting' && waitingFor !== 'dialog open';
}

function describe(sample: Sample<Line>): Description | undefined {
  let cwd: string | undefined;
  let prompt: string | undefined;
  for (const { line, offset } of sample.first) {
    cwd ??= line.cwd;
    if (line.type !== 'user' || line.isSidechain) continue;
    const said = factsOfLine(line, offset, () => []).find(
      (fact) => fact.type === 'row' && fact.row.kind === 'user',
    );
    if (said?.type !== 'row' || said.row.kind !== 'user') continue;
    const isPoor = isPoorTitle(said.row.text);
    if (prompt === undefined || !isPoor) prompt = said.row.text;
    if (!isPoor) break;
  }
  if (!cwd || prompt === undefined) return undefined;

  let summary: string | undefined;
  for (const { line } of sample.holding('Title"')) {
    if (line.customTitle) return { cwd, title: { text: line.customTitle, source: 'named' } };
    summary ??= line.aiTitle;
  }
  return {
    cwd,
    title: summary ? { text: summary, source: 'summary' } : { text: prompt, source: 'prompt' },
  };
}
