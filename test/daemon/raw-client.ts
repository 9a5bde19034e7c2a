import { once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import { WebSocket, type ClientOptions } from 'ws';
import { readAddress, secretFor } from '../../src/daemon/home.ts';
import type { World } from '../world.ts';

/** Gives the socket, or the HTTP status with which the daemon refused it. */
export function dial(world: World, options: ClientOptions & { secret?: string | null } = {}) {
  const address = readAddress(world.env.REINS_HOME);
  const { secret = secretFor(world.env.REINS_HOME, address), ...rest } = options;
  const protocols = secret === null ? [] : ['reins', `secret.${secret}`];
  const socket = new WebSocket(`ws://127.0.0.1:${address.port}/rpc`, protocols, rest);
  onTestFinished(() => socket.terminate());
  return new Promise<WebSocket | number>((resolve, reject) => {
    socket.on('open', () => resolve(socket));
    socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
    socket.on('error', reject);
  });
}

/** A client that knows only docs/protocol.md, as a script in another language would. */
export async function rawClient(world: World) {
  const socket = (await dial(world)) as WebSocket;
  expect(socket).toBeInstanceOf(WebSocket);
  const events = [];
  const replies = [];
  socket.on('message', (data: Buffer) => {
    const frame = JSON.parse(data.toString());
    ('method' in frame ? events : replies).push(frame);
  });

  async function exchange(frame: string | Uint8Array) {
    socket.send(frame);
    while (replies.length === 0) await once(socket, 'message');
    return replies.shift();
  }

  function call(method: string, params?: unknown, id: string | number = 1) {
    return exchange(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
  }

  return { socket, events, exchange, call };
}
