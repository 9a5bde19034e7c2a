import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { World } from './bare-world.ts';

/** A server on loopback for as long as the world lasts. What `answer` gives, if anything, is sent as JSON. */
export async function standIn(
  world: World,
  answer: (request: IncomingMessage, response: ServerResponse) => unknown,
) {
  const server = createServer((request, response) => {
    void Promise.resolve(answer(request, response)).then(
      (json) =>
        json && response.setHeader('content-type', 'application/json').end(JSON.stringify(json)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onClose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
