import { createDecipheriv, createECDH, hkdfSync, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect } from 'vitest';
import { generateVAPIDKeys } from 'web-push';
import { fail, say } from '../../scripted/model.ts';
import { askedCommand } from '../control/steps.ts';
import { indexed, transcript } from '../history/terminal.ts';
import { TestSession } from '../session.ts';
import { test, type World } from '../world.ts';
import { paired, relayFor } from './remote-world.ts';

/** A push service and the browser behind it, which decrypts as RFC 8291 says. */
async function pushService(world: World) {
  const [browser, auth, pushes] = [createECDH('prime256v1'), randomBytes(16), []];
  const p256dh = browser.generateKeys();
  const server = createServer(
    (request, response) =>
      void buffer(request).then((body) => {
        const [salt, sender, sealed] = [
          body.subarray(0, 16),
          body.subarray(21, 86),
          body.subarray(86),
        ];
        const info = Buffer.concat([Buffer.from('WebPush: info\0'), p256dh, sender]);
        const secret = Buffer.from(
          hkdfSync('sha256', browser.computeSecret(sender), auth, info, 32),
        );
        const derive = (name: string, length: number) =>
          Buffer.from(hkdfSync('sha256', secret, salt, `Content-Encoding: ${name}\0`, length));
        const decipher = createDecipheriv(
          'aes-128-gcm',
          derive('aes128gcm', 16),
          derive('nonce', 12),
        );
        const text = decipher.setAuthTag(sealed.subarray(-16)).update(sealed.subarray(0, -16));
        pushes.push({
          ...JSON.parse(text.subarray(0, -1).toString()),
          signed: request.headers.authorization.startsWith('vapid t='),
        });
        response.writeHead(201).end();
      }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  world.onClose(() => server.close());
  const keys = { p256dh: p256dh.toString('base64url'), auth: auth.toString('base64url') };
  return {
    pushes,
    target: {
      endpoint: `http://127.0.0.1:${server.address().port}/push`,
      keys,
      vapid: generateVAPIDKeys(),
    },
  };
}

test('what nobody looks at is pushed once: not what was seen, stopped or read from history', async ({
  world,
}) => {
  await relayFor(world);
  const [phone, { pushes, target }] = [await paired(world), await pushService(world)];
  await phone.client.call('device.push', { target });
  transcript(world, 'claude').turn('In a terminal', 'Done.');
  await indexed(world);

  const watched = await world.session('codex');
  await watched.turn('Looked at');
  await watched.call('session.seen');
  const stopped = await world.session('codex');
  await stopped.send(world.model.script('Stopped', [askedCommand(world).step]));
  await stopped.approval();
  await stopped.call('session.stop');

  // A locked phone keeps its lease for a while, and says nothing.
  const asked = askedCommand(world);
  const session = new TestSession(phone, (await world.session('codex')).sessionId);
  await session.send(world.model.script('Unseen', [asked.step], [say('It is done.')]));
  await expect.poll(() => pushes.length).toBe(1);
  await session.answer(await session.approval());
  await expect.poll(() => pushes.length).toBe(2);
  await session.send(world.model.script('Fail', [fail(429)]));

  const about = {
    title: 'Unseen',
    sessionId: session.sessionId,
    computer: phone.computer.computer,
    signed: true,
  };
  await expect
    .poll(() => pushes)
    .toEqual([
      { ...about, body: `Wants to run: ${asked.command}` },
      { ...about, body: 'It is done.' },
      { ...about, body: expect.stringMatching(/^Failed: /) },
    ]);
});
