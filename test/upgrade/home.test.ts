// One home that the release made is upgraded once. Each test then goes on with one thing in it.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { version } from '../../package.json';
import { NO_CHROMIUM } from '../../scripted/browser.ts';
import { say, write } from '../../scripted/model.ts';
import { credentialFor } from '../accounts/services.ts';
import { App, HAS_NO_CHROMIUM, test as base } from '../app/app.ts';
import { prompts } from '../control/steps.ts';
import { TestSession } from '../session.ts';
import { BIN, ENGINES, World } from '../world.ts';
import { ATTACHED_TEXT } from './released-app.ts';
import { keyOf, makeReleasedHome, type ReleasedHome } from './released-home.ts';
import { installRelease, NO_RELEASE } from './released.ts';

const test = base.extend<{ home: ReleasedHome }>({
  home: [
    async ({ chromium }, use) => {
      const world = await World.create();
      try {
        const home = await makeReleasedHome(world, installRelease(world), chromium);
        home.relay.bin = BIN;
        await home.relay.start();
        await world.start();
        await use(home);
      } finally {
        await world.close();
      }
    },
    { scope: 'file' },
  ],
});

/** Runs today's command line, which must succeed. */
async function reins({ world }: ReleasedHome, ...args: string[]) {
  const { code, stdout, json } = await world.cli('--json', ...args);
  expect(code, stdout).toBe(0);
  return json;
}

const reasonToSkip = NO_RELEASE || (HAS_NO_CHROMIUM && NO_CHROMIUM);

describe.skipIf(reasonToSkip)(reasonToSkip || 'a released home', { timeout: 240_000 }, () => {
  test('has the same sessions and rows, and they can be searched', async ({ home }) => {
    const { listed, rows } = home.before;
    const facts = (sessions) =>
      new Set(
        sessions.map(({ sessionId, engine, engineSessionId, cwd, title, level, accountId }) =>
          JSON.stringify([sessionId, engine, engineSessionId, cwd, title, level, accountId]),
        ),
      );
    expect(facts(await reins(home, 'ls'))).toEqual(facts(listed));

    const content = ({ id, kind, text, command, output }) => ({ id, kind, text, command, output });
    for (const [sessionId, before] of rows) {
      const after = await reins(home, 'rows', sessionId, '--all', '--full');
      expect(after.map(content)).toEqual(before.map(content));
    }
    const found = await reins(home, 'search', 'Paid by claude key');
    expect(found.map(({ sessionId }) => sessionId)).toContain(home.sessions.claude.paid.sessionId);
  });

  describe.for(ENGINES)('%s', (engine) => {
    test('the queue is still held, and then runs once, in order', async ({ home }) => {
      const { sessionId } = home.sessions[engine].held;
      expect(await reins(home, 'queue', 'list', sessionId)).toMatchObject([
        { text: 'First in line', held: true },
        { text: 'Second in line', held: true },
      ]);
      await reins(home, 'queue', 'resume', sessionId);
      await reins(home, 'wait', sessionId);
      expect(
        prompts(home.world)
          .join('\n')
          .match(/Long \w+ task|\w+ in line/g),
      ).toEqual([`Long ${engine} task`, 'First in line', 'Second in line']);
    });

    test('a saved rule still allows its command', async ({ home }) => {
      const { ruled, allowed } = home.sessions[engine];
      rmSync(join(home.world.home, `allowed-${engine}`));
      const again = home.world.model.script(`Again ${engine}`, [allowed.step]);
      await reins(home, 'send', ruled.sessionId, again, '--wait');
      expect(allowed.ran()).toBe(true);
    });

    test("an account's key still pays", async ({ home }) => {
      await reins(home, 'send', home.sessions[engine].paid.sessionId, 'Who pays?', '--wait');
      expect(credentialFor(home.world, 'Who pays?')).toBe(keyOf(engine));
      expect(prompts(home.world)).toEqual([`Paid by ${engine} key`, 'Who pays?']);
    });

    test('a rewind can be undone, and the older checkpoints rewound to', async ({ home }) => {
      const { sessionId, cwd, firstRow } = home.sessions[engine].rewound;
      const files = () => ['one.txt', 'two.txt'].filter((name) => existsSync(join(cwd, name)));
      expect(files()).toEqual(['one.txt']);

      await reins(home, 'rewind', sessionId, '--undo');
      expect(files()).toEqual(['one.txt', 'two.txt']);
      await reins(home, 'send', sessionId, 'Go on', '--wait');
      expect(prompts(home.world)).toEqual(['Write one', 'Write two', 'Go on']);

      await reins(home, 'rewind', sessionId, firstRow);
      expect(files()).toEqual([]);
    });

    test('a worktree is still worked in, and can be removed', async ({ home }) => {
      const { sessionId, cwd } = home.sessions[engine].worktree;
      const { model } = home.world;
      const prompt = model.script('Write more', [write('more.txt', 'more\n')], [say('Wrote.')]);
      await reins(home, 'send', sessionId, prompt, '--wait');
      expect(readFileSync(join(cwd, 'more.txt'), 'utf8')).toBe('more\n');

      home.git('-C', cwd, 'add', '.');
      home.git('-C', cwd, 'commit', '--quiet', '-m', 'More');
      await reins(home, 'call', 'worktree.remove', JSON.stringify({ sessionId }));
      expect(existsSync(cwd)).toBe(false);
    });
  });

  test("the relay's database and the joined command line need no new link", async ({ home }) => {
    const ids = (devices) => devices.map(({ deviceId }) => deviceId).toSorted();
    expect(ids(await reins(home, 'devices'))).toEqual(ids(home.before.devices));
    expect(await home.relay.cli('accounts')).toHaveLength(1);
    await expect
      .poll(async () => (await home.world.cli('--on', 'laptop', 'status', '--json')).json)
      .toMatchObject([{ version }]);
  });

  test.for(['desk', 'phone'])(
    'the %s sends its unsent message once, and then its draft',
    async (name, { home }) => {
      const { context, url, sessionId } = home.browsers[name];
      const app = new App(await context.newPage(), home.world);
      await app.page.goto(url);
      await app.answered(`echo: Unsent on the ${name}`);

      expect(await app.composer.inputValue()).toBe(`Draft on the ${name}`);
      await app.page.getByText('notes.txt').waitFor();
      await app.page.getByRole('button', { name: /^Send/ }).click();
      await app.answered(`echo: Draft on the ${name}`);

      const rows = await new TestSession(home.world, sessionId).rows();
      expect(rows.filter(({ kind }) => kind === 'user')).toHaveLength(3);
      const [attached] = /\/\S+notes\.txt/.exec(prompts(home.world).at(-1));
      expect(readFileSync(attached, 'utf8')).toBe(ATTACHED_TEXT);
    },
  );
});
