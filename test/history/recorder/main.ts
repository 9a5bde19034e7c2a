// Records the transcripts in ../fixtures again: `npm run record`, or `npm run record -- codex/limit`.
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { World } from '../../bare-world.ts';
import { claudeScenes } from './claude-scenes.ts';
import { codexScenes } from './codex-scenes.ts';
import { asFixture } from './fixture.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures');
const engines = {
  claude: { scenes: claudeScenes, transcripts: '.claude/projects/*/*.jsonl' },
  codex: { scenes: codexScenes, transcripts: '.codex/sessions/**/*.jsonl' },
};
const wanted = process.argv.slice(2);

for (const [engine, { scenes, transcripts }] of Object.entries(engines)) {
  for (const [name, play] of Object.entries(scenes)) {
    const id = `${engine}/${name}`;
    if (wanted.length > 0 && !wanted.some((prefix) => id.startsWith(prefix))) continue;
    const world = await World.create();
    try {
      await play(world);
      // Codex's files are named by their time, and a subagent's comes after its parent's.
      const [path] = globSync(join(world.home, transcripts)).toSorted();
      const fixture = join(FIXTURES, `${id}.jsonl`);
      mkdirSync(dirname(fixture), { recursive: true });
      writeFileSync(fixture, asFixture(readFileSync(path, 'utf8'), world.home));
      console.log(`Recorded ${id}`);
    } catch (error) {
      console.error(`Could not record ${id}.`, error);
      process.exitCode = 1;
    } finally {
      await world.close();
    }
  }
}
