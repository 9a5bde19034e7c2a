// The released Reins and today's meet, in both directions.
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { version } from '../../package.json';
import { say } from '../../scripted/model.ts';
import { App, test as base } from '../app/app.ts';
import { phoneWith, tapSend } from '../app/phone.ts';
import { askedCommand, eventually, prompts } from '../control/steps.ts';
import { anotherWorld, TestRelay } from '../remote/remote-world.ts';
import { repository } from '../workbench/repository.ts';
import { BIN, type World } from '../world.ts';
import { ReleasedApp } from './released-app.ts';
import { installRelease, type Released } from './released.ts';

const test = base.extend<{ released: Released }>({
  released: ({ world, skip }, use) => use(installRelease(world, skip)),
});

/** Starts the released daemon behind a relay of the given build, with one session. */
async function releasedBehindRelay(world: World, released: Released, relayBin: string) {
  await released.start();
  const relay = await new TestRelay(world, { bin: relayBin }).start();
  await released.json('remote', 'on', (await relay.cli('invite', '--url', relay.url))[0].link);
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  await released.json('send', sessionId, 'Earlier', '--wait');
  return { relay, pairingLink: async () => (await released.json('pair'))[0].link };
}

test('a busy released daemon finishes its turn first, and then its open app reloads', async ({
  browser,
  world,
  released,
}) => {
  const old = await ReleasedApp.signIn(world, browser, await released.start());
  const [{ sessionId }] = await released.json('new', '--engine', 'claude');
  await released.json('send', sessionId, 'Earlier', '--wait');
  await old.openSession('Earlier');
  await old.draft('A draft', 'notes.txt');
  const asked = askedCommand(world);
  await released.json('send', sessionId, world.model.script('Ask', [asked.step], [say('Ran it.')]));
  const { approvalId } = await eventually(async () => (await released.json('approvals'))[0]);

  const reloaded = old.page.waitForEvent('load');
  const approved = await world.cli('approve', approvalId);
  expect(approved.code).toBe(0);
  expect(approved.stderr).toContain('is newer than the running daemon (Reins 0.1.0)');
  await reloaded;

  const app = new App(old.page, world);
  await app.answered('Ran it.');
  await app.page.getByText('notes.txt').waitFor();
  expect([await app.composer.inputValue(), asked.ran()]).toEqual(['A draft', true]);
  expect((await world.cli('status', '--json')).json).toMatchObject([{ version }]);
});

test("today's app, installed over a busy released daemon, can answer its approval", async ({
  browser,
  world,
  released,
}) => {
  repository(world, { 'a.txt': 'a' });
  const [from, installed] = [join(released.bin, '../..'), join(world.home, 'installed')];
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(from, name), join(installed, name), { recursive: true });
  symlinkSync(join(from, 'node_modules'), join(installed, 'node_modules'), 'junction');
  await world.start({ bin: join(installed, 'bin/reins.js') });
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  const asked = askedCommand(world);
  await released.json('send', sessionId, world.model.script('Ask', [asked.step], [say('Ran it.')]));

  // The running daemon now serves today's app from its own folder.
  cpSync(join(BIN, '../../dist/ui'), join(installed, 'dist/ui'), { recursive: true });
  const [{ url }] = (await world.cli('call', 'daemon.link', '--json')).json;
  const { page } = await ReleasedApp.signIn(world, browser, url);
  const app = new App(page, world);
  const note = page.getByText('is newer than your computer (Reins 0.1.0)');
  await note.first().waitFor();
  await page.getByRole('link', { name: 'Ask' }).click();
  await page.getByRole('button', { name: 'Changes', exact: true }).click();
  await page.getByText('This works again once your computer is updated').first().waitFor();

  await app.approval.getByRole('button', { name: 'Allow once' }).click();
  await app.answered('Ran it.');
  await expect
    .poll(async () => (await world.cli('status', '--json')).json)
    .toMatchObject([{ version }]);
  await note.first().waitFor({ state: 'detached' });
});

test("today's phone and --on name the released computer as the side to update", async ({
  browser,
  world,
  released,
}) => {
  const { pairingLink } = await releasedBehindRelay(world, released, BIN);
  await world.cli('join', await pairingLink(), '--name', 'desk');
  expect((await world.cli('--on', 'desk', 'ls')).stderr).toContain(
    'is newer than the computer "desk" (Reins 0.1.0). Update Reins on that computer.',
  );

  const [{ sessionId }] = await released.json('ls');
  const phone = await phoneWith(browser, world, await pairingLink());
  const note = phone.page.getByText('(Reins 0.1.0). Update Reins on your computer.');
  await note.waitFor();
  await phone.page.goto(new URL(`/session/${sessionId}`, phone.page.url()).href);
  await note.waitFor();
  await tapSend(phone, 'Waiting');
  await phone.timeline.getByText('On this device').waitFor();

  await world.cli('status');
  await phone.answered('echo: Waiting');
  expect([await note.count(), prompts(world)]).toEqual([0, ['Earlier', 'Waiting']]);
});

test('the released phone and --on go on working, and the phone is told to update', async ({
  browser,
  world,
  released,
}) => {
  const { relay, pairingLink } = await releasedBehindRelay(world, released, released.bin);
  const laptop = await anotherWorld(world);
  await laptop.run(released.bin, 'join', await pairingLink(), '--name', 'desk');
  const old = await ReleasedApp.pair(world, browser, await pairingLink());
  await old.openSession('Earlier');
  await released.stop();
  await old.sendOffline('Unsent');
  await old.draft('A draft', 'notes.txt');

  await world.start();
  await old.page.getByText(`is older than your computer (Reins ${version})`).first().waitFor();
  await old.page.getByText('echo: Unsent').waitFor();
  const listed = await laptop.run(released.bin, '--on', 'desk', 'ls');
  expect(listed).toMatchObject({ code: 0, stdout: expect.stringContaining('Earlier') });

  // The phone opens its stored copy of the released app, which the new service worker replaces.
  await relay.stop();
  relay.bin = BIN;
  await relay.start();
  await old.page.reload();
  const phone = new App(old.page, world);
  await phone.page.waitForFunction(() => localStorage.getItem('reins.storage-version'));
  await phone.answered('echo: Unsent');
  expect(await phone.composer.inputValue()).toBe('A draft');
  expect(prompts(world)).toEqual(['Earlier', 'Unsent']);
});
