// Stands in front of a relay, as a bad network or as a relay that is not honest.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import type { World } from '../bare-world.ts';

export interface Passing {
  data: Buffer;
  isBinary: boolean;
  from: 'device' | 'computer' | 'relay';
  to: 'device' | 'computer' | 'relay';
}

export class Middle {
  url = '';
  readonly seen: Passing[] = [];
  /** Gives the frames to pass on in a frame's place. Later frames wait for it. */
  meddle: (passing: Passing) => Buffer[] | Promise<Buffer[]> = ({ data }) => [data];
  /** Where the next connection goes. */
  target: () => string;
  readonly #server = new WebSocketServer({ noServer: true });

  constructor(target: () => string) {
    this.target = target;
  }

  static async before(world: World, target: () => string) {
    const middle = new Middle(target);
    const http = createServer((asked, response) => {
      const onward = request(middle.target() + asked.url, { headers: asked.headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      );
      onward.on('error', () => response.destroy()).end();
    }).on('upgrade', (asked, socket, head) =>
      middle.#server.handleUpgrade(asked, socket, head, (near) => middle.#join(near)),
    );
    await once(http.listen(0, '127.0.0.1'), 'listening');
    middle.url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
    world.onClose(() => {
      middle.cut();
      http.close().closeAllConnections();
    });
    return middle;
  }

  cut(isChosen = () => true) {
    for (const socket of this.#server.clients) if (isChosen()) socket.terminate();
  }

  #join(near: WebSocket) {
    const far = new WebSocket(`${this.target().replace('http', 'ws')}/relay`);
    let role: Passing['from'] = 'device';
    for (const [source, sink] of [
      [near, far],
      [far, near],
    ]) {
      let last = Promise.resolve();
      source.on('error', () => undefined).on('close', () => void last.then(() => sink.terminate()));
      source.on('message', (data: Buffer, isBinary) => {
        if (!isBinary && data.includes('"role":"computer"')) role = 'computer';
        const passing: Passing = {
          data,
          isBinary,
          from: source === near ? role : 'relay',
          to: source === near ? 'relay' : role,
        };
        this.seen.push(passing);
        last = last.then(async () => {
          for (const frame of await this.meddle(passing))
            if (sink.readyState === sink.OPEN) sink.send(frame, { binary: isBinary });
        });
      });
    }
  }
}
