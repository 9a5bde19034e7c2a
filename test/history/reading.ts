import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Follower } from '../../src/daemon/history/follower.ts';
import { Database } from '../../src/daemon/store/database.ts';
// Reads a transcript with the daemon's own follower, in an order of the test's choice.
import { migrate } from '../../src/daemon/store/migrate.ts';
import { timelineSchema } from '../../src/daemon/store/schemas.ts';
import { Timelines } from '../../src/daemon/timeline/timelines.ts';
import { claudeTranscripts } from '../../src/engines/claude/transcripts.ts';
import { codexTranscripts } from '../../src/engines/codex/rollouts.ts';

/** The file grows to each of `sizes` in turn. What is there at the first is read from its end. */
export function readAsItGrows(engine: string, bytes: Buffer, sizes: number[]) {
  const home = mkdtempSync(join(tmpdir(), 'reins-'));
  const path = join(home, 'transcript.jsonl');
  const env = { CODEX_HOME: home };
  const transcripts =
    engine === 'codex'
      ? codexTranscripts(env, { holds: () => false, remove: null })
      : claudeTranscripts(
          () => [home],
          () => 0,
        );
  const db = migrate(new Database(join(home, 'timeline.db')), timelineSchema);
  const timelines = new Timelines(db, 'session');
  const timeline = timelines.of();
  const source = {
    sessionId: 'session',
    name: 'segment',
    isChild: false,
    mayBeCopy: false,
    locate: () => ({ path, transcripts }),
  };
  // A new follower for each step, as after a restart.
  const follower = () =>
    new Follower(source, {
      db,
      timeline,
      apply: (fact) => timelines.apply(fact),
      count: () => {},
      isOwnRun: () => false,
    });

  for (const [index, size] of sizes.entries()) {
    appendFileSync(path, bytes.subarray(sizes[index - 1] ?? 0, size));
    while (follower().readNewer());
    timelines.presumeInterrupted();
  }
  while (follower().readOlder());
  timelines.presumeInterrupted();

  const heads = [];
  for (
    let page = { from: undefined, hasOlder: true, rows: [] };
    page.hasOlder;
    heads.unshift(...page.rows)
  ) {
    page = timeline.page({ before: page.from });
  }
  const rows = heads.map(({ position: _position, revision: _revision, ...head }) => ({
    ...head,
    ...Object.fromEntries(
      Object.keys(head.body ?? {}).map((part) => [
        part,
        timeline.body(head.id, part as never, 0).text,
      ]),
    ),
  }));
  db.close();
  rmSync(home, { recursive: true });
  return rows;
}

/** Pads each line, so that a small file takes many steps, and their edges fall everywhere. */
export function padded(bytes: Buffer, width: number) {
  return Buffer.from(bytes.toString().replaceAll('\n', `${' '.repeat(width)}\n`));
}
