import { randomUUID } from 'node:crypto';
import type { Params } from '../../../protocol/methods.ts';
import type { BrowserCommand } from '../../../protocol/tools.ts';
import type { Peer } from '../../rpc/peer.ts';
import type { Peers } from '../../rpc/peers.ts';

const REPLY_MS = 45_000;

/** The way to the extension, through its native messaging host. */
export class Bridge {
  readonly #peers: Peers;
  readonly #waiting = new Map<string, PromiseWithResolvers<unknown>>();
  #host: Peer | undefined;

  constructor(peers: Peers) {
    this.#peers = peers;
  }

  get isConnected(): boolean {
    return !!this.#host && this.#peers.all().includes(this.#host);
  }

  attach(host: Peer): void {
    for (const { reject } of this.#waiting.values())
      reject(new Error('The browser extension restarted. Look at the page, then try again.'));
    this.#host = host;
  }

  async ask<Result>(command: BrowserCommand): Promise<Result> {
    if (!this.isConnected)
      throw new Error(
        'Chrome is not connected. The user must open it, with the Reins extension; `reins browser install` sets that up.',
      );
    const [id, reply] = [randomUUID(), Promise.withResolvers<unknown>()];
    const timer = setTimeout(() => reply.reject(new Error('Chrome did not answer.')), REPLY_MS);
    this.#waiting.set(id, reply);
    this.#host?.send({ method: 'browser.command', params: { id, command } });
    return reply.promise.finally(() => [
      clearTimeout(timer),
      this.#waiting.delete(id),
    ]) as Promise<Result>;
  }

  reply({ id, result, error }: Params<'browser.reply'>): void {
    const reply = this.#waiting.get(id);
    if (error === undefined) reply?.resolve(result);
    else reply?.reject(new Error(error));
  }
}
