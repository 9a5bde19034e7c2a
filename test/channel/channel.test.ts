import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_BYTES, randomBytes } from '../../src/channel/bytes.ts';
import { Channel } from '../../src/channel/channel.ts';
import { readHeader, writeHeader } from '../../src/channel/envelope.ts';
import { keyPairOf } from '../../src/channel/keys.ts';
import { readPairingLink } from '../../src/channel/links.ts';
import { Cipher, initiate, respond } from '../../src/channel/noise.ts';
import { SEED } from '../crash/random.ts';
import { vectors } from './fixtures/noise-vectors.json';

const bytes = (hex: string) => new Uint8Array(Buffer.from(hex, 'hex'));
const hex = (data: Uint8Array) => Buffer.from(data).toString('hex');
const seeded = { seed: Number(SEED), numRuns: 300 };

test.for(vectors)('$protocol_name matches its published vector', async (vector) => {
  const party = async (side: string) => ({
    pattern: vector.protocol_name.split('_')[1],
    prologue: bytes(vector[`${side}_prologue`]),
    own: await keyPairOf(bytes(vector[`${side}_static`])),
    ephemeral: bytes(vector[`${side}_ephemeral`]),
  });
  const sharedKey = vector.init_psks && bytes(vector.init_psks[0]);
  const [first, second, ...rest] = vector.messages;

  const initiation = await initiate(
    await party('init'),
    bytes(vector.init_remote_static),
    bytes(first.payload),
  );
  const response = await respond(await party('resp'), initiation.message);
  const responder = await response.finish(bytes(second.payload), sharedKey);
  const initiator = await initiation.finish(responder.message, sharedKey);
  expect(
    [initiation.message, response.payload, responder.message, initiator.payload].map(hex),
  ).toEqual([first.ciphertext, first.payload, second.ciphertext, second.payload]);
  for (const [index, { payload, ciphertext }] of rest.entries()) {
    const [from, to] = index % 2 ? [responder, initiator] : [initiator, responder];
    expect(hex(await from.sending.apply('encrypt', NO_BYTES, bytes(payload)))).toBe(ciphertext);
    expect(hex(await to.receiving.apply('decrypt', NO_BYTES, bytes(ciphertext)))).toBe(payload);
  }
});

test('a handshake message that is changed, cut or made up is refused', async () => {
  const party = async () => ({
    pattern: 'IK',
    prologue: NO_BYTES,
    own: await keyPairOf(randomBytes()),
  });
  const [device, computer] = [await party(), await party()];
  const spoil = (message: Uint8Array, [at, mask, junk]) =>
    junk ?? (mask ? message.with(at, message[at] ^ mask) : message.subarray(0, at));
  const damage = fc.tuple(
    fc.nat(47),
    fc.nat(255),
    fc.option(fc.uint8Array({ maxLength: 200, size: 'max' }), { freq: 2 }),
  );
  await fc.assert(
    fc.asyncProperty(damage, async (how) => {
      const initiation = await initiate(device, computer.own.publicKey, NO_BYTES);
      await expect(respond(computer, spoil(initiation.message, how))).rejects.toThrow();
      const { message } = await (await respond(computer, initiation.message)).finish(NO_BYTES);
      await expect(initiation.finish(spoil(message, how))).rejects.toThrow();
    }),
    seeded,
  );
});

test('any bytes are a header that writes back the same, or none; any text is a link, or a clear error', async () => {
  await fc.assert(
    fc.property(
      fc.nat(9),
      fc.uint8Array({ maxLength: 20, size: 'max' }),
      fc.string(),
      (kind, rest, text) => {
        const envelope = Uint8Array.of(kind, ...rest);
        const header = readHeader(envelope);
        const expected = kind < 8 && envelope.length >= 11 ? envelope.subarray(0, 11) : undefined;
        expect(header && writeHeader(header.kind, header.peer, header.request)).toEqual(expected);
        expect(() => readPairingLink(text)).toThrow('not a whole pairing link');
      },
    ),
    seeded,
  );
});

test('a short reply overtakes a long one by all but a little, and events keep their order', async () => {
  const [up, down] = [randomBytes(), randomBytes()];
  const frames: string[] = [];
  let [sentBytes, sentBeforeShort] = [0, 0];
  const device: Channel = new Channel({ sending: new Cipher(up), receiving: new Cipher(down) }, 1, {
    transmit: (envelope) => computer.receive(envelope),
    frame: (frame) => frames.push(frame),
    failed: () => frames.push('failed'),
  });
  const computer: Channel = new Channel(
    { sending: new Cipher(down), receiving: new Cipher(up) },
    1,
    {
      transmit(envelope) {
        if (readHeader(envelope)?.request === 2) sentBeforeShort = sentBytes;
        sentBytes += envelope.length;
        device.receive(envelope);
      },
      frame: () => undefined,
      failed: () => frames.push('failed'),
    },
  );
  const [download, longEvent] = ['é😀'.repeat(1e6), 'e'.repeat(1e6)];
  computer.send(download, 'reply', 1);
  computer.send('stopped', 'reply', 2);
  computer.send(longEvent, 'data');
  computer.send('next event', 'data');

  await expect.poll(() => frames.length).toBe(4);
  expect(frames).toEqual(['stopped', longEvent, 'next event', download]);
  expect(sentBeforeShort).toBeLessThan(100_000);
});
