/** A phone with a quarter of this computer's speed, on 1 Mbit/s with a round trip of 150 ms. */
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { withChromium } from '../scripted/browser.ts';
import { gate, say } from '../scripted/model.ts';
import { Transcript } from '../scripted/transcripts.ts';
import { App } from '../test/app/bare-app.ts';
import { tapSend } from '../test/app/phone.ts';
import { TestRelay } from '../test/remote/remote-world.ts';
import { inWorld, longestTask, prose, report, timed } from './figures.ts';

const BYTES_PER_MS = 125;
const ONE_WAY_MS = 75;
const PACKET = 1400;

/** One direction of the link, which all of the phone's sockets share. */
function lane(): (sink: Socket, data: Buffer) => void {
  let freeAt = 0;
  let last = Promise.resolve();
  return (sink, data) => {
    for (let from = 0; from < data.length; from += PACKET) {
      const packet = data.subarray(from, from + PACKET);
      freeAt = Math.max(freeAt, performance.now()) + packet.length / BYTES_PER_MS;
      const due = new Promise((arrive) =>
        setTimeout(arrive, freeAt + ONE_WAY_MS - performance.now()),
      );
      last = Promise.all([last, due]).then(() => void sink.write(packet));
    }
  };
}

/** The computer dials the same address, and its link is left fast. */
async function slowLinkTo(relayUrl: string): Promise<string> {
  const [up, down] = [lane(), lane()];
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: Number(new URL(relayUrl).port), host: '127.0.0.1', noDelay: true });
    let isPhone = false;
    near.once('data', (data: Buffer) => (isPhone = data.includes('Mozilla')));
    near.on('data', (data: Buffer) => (isPhone ? up(far, data) : far.write(data)));
    far.on('data', (data: Buffer) => (isPhone ? down(near, data) : near.write(data)));
    near.on('error', () => undefined).on('close', () => far.destroy());
    far.on('error', () => undefined).on('close', () => near.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

await withChromium(async (browser) => {
  for (const rows of [2000, 20_000]) {
    await report(`a slow phone, ${rows} rows`, 3, () =>
      inWorld(async (world) => {
        new Transcript({ engine: 'claude', env: world.env, cwd: world.project }).fill(rows);
        const relay = await new TestRelay(world).start();
        await relay.admit(world, { url: await slowLinkTo(relay.url) });
        while ((await world.call('history.indexing', {})).sessionsLeft > 0);
        const { link } = await world.call('device.pair', {});
        await using page = await browser.newPage({
          viewport: { width: 390, height: 844 },
          isMobile: true,
          hasTouch: true,
        });
        const phone = new App(page, world);
        const devtools = await page.context().newCDPSession(page);
        await devtools.send('Emulation.setCPUThrottlingRate', { rate: 4 });
        /** Playwright's own waits look only a few times a second. */
        const until = (text: string, action: () => Promise<unknown>): Promise<number> =>
          timed(async () => {
            await action();
            await page.waitForFunction(
              (wanted) => document.body?.textContent.includes(wanted),
              text,
            );
          });
        const newest = `Task ${rows / 10}:`;
        const answer = gate();
        const prompt = world.model.script('Go on', [
          answer,
          say(`First. ${prose(20_000)} Last.`, { gapMs: 5 }),
        ]);

        return {
          'first load, until it can pair (ms)': await until('The name that', () =>
            page.goto(link, { waitUntil: 'commit' }),
          ),
          'pair, until sessions are listed (ms)': await until('Task 1:', () =>
            page.getByRole('button', { name: 'Pair', exact: true }).tap(),
          ),
          'tap until the newest row (ms)': await until(newest, () =>
            page.getByRole('link', { name: 'Task 1:' }).tap(),
          ),
          'reopen until the newest row (ms)': await until(newest, () =>
            page.reload({ waitUntil: 'commit' }),
          ),
          'type and send, until the model is asked (ms)': await timed(() =>
            Promise.all([tapSend(phone, prompt), answer.reached]),
          ),
          'first piece until it shows (ms)': await until('First.', async () => {
            await longestTask(page);
            answer.open();
          }),
          'the whole answer after that (ms)': await until('Last.', async () => undefined),
          'longest task meanwhile (ms)': await longestTask(page),
        };
      }),
    );
  }
});
