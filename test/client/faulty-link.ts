import { onTestFinished } from 'vitest';
import { Connection, dialSocket, type Link } from '../../src/client/connection.ts';
import { readAddress, secretFor } from '../../src/daemon/home.ts';
import type { World } from '../world.ts';

/** A connection to the real daemon over a link that can lose what comes back. */
export function faultyLink(world: World) {
  let link: Link | undefined;
  const wire = { sent: [], lost: [], losing: false, cut: () => link?.close() };
  const connection = new Connection(async (on) => {
    const address = readAddress(world.env.REINS_HOME);
    const dial = dialSocket(
      `http://127.0.0.1:${address.port}`,
      secretFor(world.env.REINS_HOME, address),
    );
    const opened = await dial({
      ...on,
      frame: (frame) => (wire.losing ? void wire.lost.push(JSON.parse(frame)) : on.frame(frame)),
    });
    link = opened;
    return {
      close: () => opened.close(),
      send(frame) {
        wire.sent.push(JSON.parse(frame));
        opened.send(frame);
      },
    };
  });
  onTestFinished(() => connection.close());
  return { connection, wire };
}
