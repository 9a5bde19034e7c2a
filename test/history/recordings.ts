import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../bare-world.ts';

/** Transcripts that the pinned engines' own terminals wrote. `npm run record` makes them again. */
export const FIXTURES = join(import.meta.dirname, 'fixtures');

/** The recordings in a folder that holds `claude/` and `codex/`. */
export function recordingsIn(folder: string, engine: string) {
  if (!existsSync(join(folder, engine))) return [];
  return readdirSync(join(folder, engine)).map((name) => ({
    name,
    bytes: readFileSync(join(folder, engine, name)),
  }));
}

export function fixture(name: string) {
  return readFileSync(join(FIXTURES, `${name}.jsonl`));
}

/** Copies a transcript to where its engine keeps them, under a new id. */
export function install(world: World, engine: string, bytes: Buffer | string) {
  const id = crypto.randomUUID();
  const path =
    engine === 'codex'
      ? world.write(`sessions/2026/05/01/rollout-2026-05-01T10-00-00-${id}.jsonl`, bytes, {
          root: world.env.CODEX_HOME,
        })
      : world.write(`projects/-elsewhere/${id}.jsonl`, bytes, {
          root: world.env.CLAUDE_CONFIG_DIR,
        });
  return { id, path };
}
