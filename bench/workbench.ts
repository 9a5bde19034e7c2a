/** Checkpoints, fuzzy open and a long diff, in a repository of 50,000 files; and the usage page. */
import { join } from 'node:path';
import { withChromium } from '../scripted/browser.ts';
import { Transcript } from '../scripted/transcripts.ts';
import { CheckpointStore } from '../src/daemon/checkpoints/store.ts';
import { Git } from '../src/daemon/git/git.ts';
import { repository } from '../test/workbench/repository.ts';
import { inWorld, report, timed } from './figures.ts';

const lines = (word: string): string =>
  Array.from({ length: 5000 }, (_, n) => `const ${word}${n} = ${n};\n`).join('');

await inWorld(async (world) => {
  const files = Array.from({ length: 50_000 }, (_, n) => [
    `src/part-${n % 500}/module-${n}.ts`,
    `export const value = ${n};\n`,
  ]);
  const git = repository(world, { ...Object.fromEntries(files), 'long.ts': lines('before') });
  const { project: cwd, env, home } = world;
  const store = new CheckpointStore(new Git(cwd, env), {
    root: cwd,
    folder: join(home, 'checkpoints'),
    privatePaths: [],
  });
  await report('first checkpoint', 1, async () => ({
    'once for a project (ms)': await timed(() => store.snapshot()),
  }));
  await report('checkpoints', 7, async () => {
    const unchanged = await timed(() => store.snapshot());
    world.write('long.ts', lines(`after${Date.now()}`));
    return {
      'nothing changed (ms)': unchanged,
      'one file changed (ms)': await timed(() => store.snapshot()),
      'git status (ms)': await timed(async () => git('status')),
    };
  });

  const session = await world.session('codex');
  const find = (text: string): Promise<number> =>
    timed(() => world.call('file.find', { cwd, text }));
  await report('fuzzy open', 5, async () => ({
    'opening it (ms)': await find(''),
    'first letter (ms)': await find('m'),
    'a name (ms)': await find('p12mod4512'),
  }));

  await withChromium(async (browser) => {
    const page = await browser.newPage();
    const url = new URL((await world.call('daemon.link', {})).url);
    url.pathname = `/session/${session.sessionId}`;
    await page.goto(url.href);
    const button = page.getByRole('button', { name: 'Changes' });
    await button.waitFor();
    await report('a diff of 10,000 lines', 5, async () => {
      await page.goto(url.origin + url.pathname);
      await page.getByText('No messages yet.').waitFor();
      return {
        'first screen (ms)': await button.evaluate(async (element: HTMLElement) => {
          const start = performance.now();
          element.click();
          while (!document.querySelector('[data-line=removed]'))
            await new Promise(requestAnimationFrame);
          return performance.now() - start;
        }),
        'git status (ms)': await timed(async () => git('status')),
      };
    });
  });
});

await inWorld(async (world) => {
  const git = repository(world, { 'a.txt': 'a' });
  const session = await world.session('codex');
  let written = 0;
  for (const count of [3, 3000, 30_000]) {
    for (; written < count; written++) world.write(`new/${written % 300}/${written}.txt`, 'text\n');
    await report(`${count} untracked files`, 5, async () => ({
      'Uncommitted (ms)': await timed(() => session.call('changes.get', { scope: 'tree' })),
      'a look for changes (ms)': await timed(() => session.call('git.state')),
      'git status -uall (ms)': await timed(async () => git('status', '--untracked-files=all')),
    }));
  }
});

await inWorld(async (world) => {
  for (let seed = 1; seed <= 5000; seed++)
    new Transcript({
      engine: 'claude',
      env: world.env,
      cwd: join(world.project, `${seed % 200}`),
    }).turn('Hello', 'Hello.');
  await world.start();
  while ((await world.call('history.indexing', {})).sessionsLeft > 0);
  await report('usage of 5000 sessions', 5, async () => ({
    'by project (ms)': await timed(() => world.call('usage.get', { by: 'project', days: 365 })),
  }));
});
