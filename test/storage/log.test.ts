import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, say } from '../../scripted/model.ts';
import { indexed, transcript } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';

const LOG = new URL('../../src/platform/log.ts', import.meta.url).href;

/** Runs code that logs in a process of its own, and gives the first file's lines. */
function logged(world, code) {
  const program = `import { log, startLog } from '${LOG}'; startLog('test.log', {}); ${code}`;
  spawnSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: world.project,
    env: world.env,
  });
  return readFileSync(join(world.project, 'test.log'), 'utf8').trim().split('\n');
}

test('a line has its time, level and session, and nothing that an error quotes', ({ world }) => {
  const [line] = logged(
    world,
    `try { JSON.parse('sk-secret\\n    at my prompt'); }
     catch (error) { log.error('It failed', { sessionId: 'abc', error }); }`,
  );
  expect(JSON.parse(line)).toMatchObject({
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    level: 'error',
    event: 'It failed',
    sessionId: 'abc',
    error: { name: 'SyntaxError', stack: expect.arrayContaining(['JSON.parse (<anonymous>)']) },
  });
  expect(line).not.toMatch(/secret|prompt/);
});

test('the log is rotated, and only the newest files are kept', ({ world }) => {
  logged(world, `for (let n = 0; n < 40; n++) log.info('Long', { n, path: 'x'.repeat(5e5) });`);
  const files = readdirSync(world.project);
  expect(files).toEqual(['test.log', 'test.log.1', 'test.log.2', 'test.log.3']);
  for (const file of files) expect(statSync(join(world.project, file)).size).toBeLessThan(2e6);
});

describe.skipIf(process.platform !== 'linux').for(ENGINES)('%s (needs prlimit)', (engine) => {
  test('a full disk fails the turn, and the daemon in the background lives on', async ({
    world,
  }) => {
    const [{ sessionId }] = (await world.cli('new', '--engine', engine, '--cwd', '.', '--json'))
      .json;
    const [{ pid }] = (await world.cli('status', '--json')).json;
    const limitFiles = (size) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${size}:`]);
    const session = new TestSession(world, sessionId);
    const pause = gate();
    await session.send(
      world.model.script('Talk', [say('First half'), pause, say('Second half'), gate()]),
    );
    await session.row((row) => row.text === 'First half');

    limitFiles('1');
    pause.open();
    const problem = await session.until(({ session: { problem } }) => problem);
    expect(problem).toMatchObject({ code: 'storage', message: expect.stringContaining('room') });

    limitFiles('unlimited');
    expect((await session.turn('Again')).session.problem).toBeUndefined();
    const notice = (await session.rows()).find(({ kind }) => kind === 'notice');
    expect(notice?.text).toMatch(/^Interrupted\. .*disk has room/);
    expect((await session.story()).at(-1)).toBe('assistant: echo: Again');
    expect((await world.cli('status', '--json')).json).toMatchObject([{ pid }]);
  });
});

test.skipIf(process.platform !== 'linux')(
  "a terminal's session that appears while the disk is full is listed later (needs prlimit)",
  async ({ world }) => {
    await world.start();
    await indexed(world);
    const limitFiles = (size) =>
      execFileSync('prlimit', [`--pid=${world.daemon.pid}`, `--fsize=${size}:`]);
    limitFiles('1');
    transcript(world, 'codex').turn('From a terminal', 'Hello');
    await expect.poll(() => world.log).toContain('Looking for sessions failed');
    limitFiles('unlimited');
    expect((await world.cli('ls', '--json')).json).toMatchObject([{ title: 'From a terminal' }]);
  },
);
