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
  /** One for each browser or profile that has the extension. The newest is used. */
  #hosts: Peer[] = [];

  constructor(peers: Peers) {
    this.#peers = peers;
  }

  get isConnected(): boolean {
    return this.#connected().length > 0;
  }

  attach(host: Peer): void {
    for (const { reject } of this.#waiting.values())
      reject(new Error('The browser extension restarted. Look at the page, then try again.'));
    this.#hosts = [...this.#connected(), host];
  }

  async ask<Result>(command: BrowserCommand): Promise<Result> {
    const host = this.#connected().at(-1);
    if (!host)
      throw new Error(
        'Chrome is not connected. The user must open it, with the Reins extension; `reins browser install` sets that up.',
      );
    const [id, reply] = [randomUUID(), Promise.withResolvers<unknown>()];
    const timer = setTimeout(() => reply.reject(new Error('Chrome did not answer.')), REPLY_MS);
    this.#waiting.set(id, reply);
    host.send({ method: 'browser.command', params: { id, command } });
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

  #connected(): Peer[] {
    return this.#hosts.filter((host) => this.#peers.all().includes(host));
  }
}
