import { describe, expect } from 'vitest';
import { gate, run, say, write } from '../../scripted/model.ts';
import { askedCommand } from '../control/steps.ts';
import { anotherWorld, relayFor, TestRelay } from '../remote/remote-world.ts';
import { ENGINES, type World } from '../world.ts';
import { App, test } from './app.ts';
import { phoneWith, tapSend } from './phone.ts';

const pairingLink = async (world: World) => (await world.call('device.pair', {})).link;

describe.for(ENGINES)('%s', (engine) => {
  test('a phone pairs, creates, sends, steers, approves and reads a diff, as the desk sees it', async ({
    app,
    browser,
    world,
  }) => {
    const relay = await new TestRelay(world).start();
    const [invited] = await relay.cli('invite', '--url', relay.url);
    const { page } = app;
    await world.session('codex');
    await app.open();
    await page.getByRole('button', { name: 'Settings' }).click();
    await page.getByRole('button', { name: 'Remote' }).click();
    await page.getByLabel('invite link').fill(invited.link);
    await page.getByRole('button', { name: 'Connect' }).click();
    await page.getByRole('button', { name: 'Pair a device' }).click();
    const phone = await phoneWith(browser, world, await page.getByText('#pair=').innerText());
    await page.getByText('“Pixel” has used a link').waitFor();
    await page.getByRole('list', { name: 'Devices' }).getByText('Connected').waitFor();
    await page.keyboard.press('Escape');

    const [held, asked] = [gate(), askedCommand(world)];
    await phone.page.getByText('Up to date').waitFor();
    await phone.page.getByRole('link', { name: 'New session', exact: true }).tap();
    await phone.page.getByLabel('Engine').selectOption(engine);
    await tapSend(phone, world.model.script('Write it', [held, write('a.txt', 'from afar\n')]));
    await held.reached;
    await tapSend(phone, world.model.script('Then this', [asked.step], [say('All done.')]));
    await phone.timeline.getByText('With the agent').waitFor();
    held.open();
    await phone.approval.getByRole('button', { name: 'Allow once' }).tap();
    await phone.answered('All done.');
    expect(asked.ran()).toBe(true);

    await page.getByRole('link', { name: 'Write it' }).click();
    await app.timeline.getByText('Allowed once, from Pixel').waitFor();
    await expect.poll(app.rowIds).toEqual(await phone.rowIds());
    await phone.row('edit').getByRole('link').tap();
    await phone.panel.locator('[data-line=added]').getByText('from afar').waitFor();
  });
});

test('with everything offline the app opens as it was, and then sends what waited, once', async ({
  browser,
  world,
}) => {
  const relay = await relayFor(world);
  const session = await world.session('codex');
  await session.turn('Earlier');
  const phone = await phoneWith(browser, world, await pairingLink(world));
  await phone.page.getByRole('link', { name: 'Earlier' }).tap();
  await phone.answered('echo: Earlier');
  await phone.page.evaluate(() => navigator.serviceWorker.ready);
  await world.stop();
  await phone.page.getByText('Your computer is offline.').waitFor();
  await tapSend(phone, 'Message A');
  await phone.timeline.getByText('On this device').waitFor();
  await phone.composer.fill('Draft B');
  await relay.stop();
  const context = phone.page.context();
  await phone.page.close();

  const again = new App(await context.newPage(), world);
  await again.page.goto(relay.url);
  await again.page.getByRole('link', { name: 'Earlier' }).tap();
  await again.timeline.getByText('echo: Earlier').waitFor();
  await again.timeline.getByText('On this device').waitFor();
  expect(await again.composer.inputValue()).toBe('Draft B');
  await Promise.all([relay.start(), world.start()]);
  await again.answered('echo: Message A');
  expect((await session.story()).slice(2)).toEqual([
    'user: Message A',
    'assistant: echo: Message A',
  ]);
});

test('one list holds two computers, the second paired by pasting; a link alone does nothing', async ({
  browser,
  world,
}) => {
  const other = await anotherWorld(world);
  await (await relayFor(world)).admit(other);
  await (await world.session('codex')).turn('At home');
  await (await other.session('claude')).turn('At work');
  const phone = await phoneWith(browser, world, await pairingLink(world));
  const { page } = phone;

  const link = await pairingLink(other);
  await page.goto(link);
  await page.getByText('you trust that server').waitFor();
  expect(page.url()).not.toContain('pair=');
  await page.getByRole('button', { name: 'Cancel' }).tap();
  expect((await other.call('device.list', {})).devices).toEqual([]);

  await page.getByRole('button', { name: 'Settings' }).tap();
  await page.getByRole('button', { name: 'Add' }).tap();
  await page.getByLabel('Pairing link').fill(link);
  await page.getByRole('button', { name: 'Pair', exact: true }).tap();
  await page.getByRole('link', { name: 'At work' }).tap();
  await phone.answered('echo: At work');
  await page.goBack();
  await page.getByRole('link', { name: 'At home' }).tap();
  await tapSend(phone, 'Again');
  await phone.answered('echo: Again');
});

test('a push shows as a notification that leads to its session', async ({ browser, world }) => {
  const relay = await relayFor(world);
  const { page } = await phoneWith(browser, world, await pairingLink(world));
  await page.context().grantPermissions(['notifications']);
  await page.evaluate(() => navigator.serviceWorker.ready);
  const devtools = await page.context().newCDPSession(page);
  const registered = new Promise((resolve) =>
    devtools.on(
      'ServiceWorker.workerRegistrationUpdated',
      ({ registrations: [one] }) => one && resolve(one.registrationId),
    ),
  );
  await devtools.send('ServiceWorker.enable');
  const data = JSON.stringify({
    title: 'Fix it',
    body: 'Wants to run: ls',
    sessionId: 's1',
    computer: 'c1',
  });
  await devtools.send('ServiceWorker.deliverPushMessage', {
    origin: relay.url,
    registrationId: await registered,
    data,
  });

  const shown = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map((one) => [
        one.title,
        one.body,
        one.data,
      ]),
    );
  await expect.poll(shown).toEqual([['Fix it', 'Wants to run: ls', '/session/s1?on=c1']]);
});

test('a guest joins with a browser, and everyone sees who is there, wrote and answered', async ({
  app,
  browser,
  world,
}) => {
  await relayFor(world);
  const { page } = app;
  await app.openSession();
  await app.send('From the owner');
  await page.getByRole('button', { name: 'More' }).click();
  await page.getByRole('button', { name: 'Share' }).click();
  await page.getByLabel('Role').selectOption('approver');
  await page.getByText('account pays').waitFor();
  await page.getByRole('button', { name: 'Make a link' }).click();
  const guest = await phoneWith(
    browser,
    world,
    await page.getByText('#pair=').innerText(),
    'Reviewer',
  );
  await page.keyboard.press('Escape');
  for (const one of [page, guest.page])
    await one.getByText('Here: Owner, Reviewer (guest)').waitFor();
  await guest.row('user').getByText('Owner', { exact: true }).waitFor();

  await tapSend(
    guest,
    world.model.script(
      'From the guest',
      [run('touch ../out', { escalate: true })],
      [say('Touched.')],
    ),
  );
  await guest.approval.waitFor();
  expect(
    await guest.page
      .getByRole('button', { name: /Always|More/ })
      .or(guest.page.getByLabel('Level'))
      .count(),
  ).toBe(0);
  await guest.approval.getByRole('button', { name: 'Allow once' }).tap();
  await app.row('user').getByText('Reviewer (guest)').waitFor();
  await app.timeline.getByText('Allowed once, from Reviewer (guest)').waitFor();
});
