import { createHmac } from 'node:crypto';
import { ReinsError } from '../../protocol/errors.ts';
import type { Uplink } from './uplink.ts';

/** Tells the relay how many sessions are open remotely, by handles that say nothing else. */
export class OpenSessions {
  readonly #uplink: Uplink;
  readonly #secret: string;
  readonly #leased: () => string[];
  /** Those that wait for the relay's word, and so have no lease yet. */
  readonly #opening: string[] = [];
  #claimed = '';
  #isLimited = true;

  constructor(uplink: Uplink, secret: string, leased: () => string[]) {
    this.#uplink = uplink;
    this.#secret = secret;
    this.#leased = leased;
  }

  /** Waits for the relay only on a plan that could say no. */
  async admit(sessionId: string): Promise<void> {
    if (this.#leased().includes(sessionId)) return;
    this.#opening.push(sessionId);
    const claimed = this.claim();
    const refusal = this.#isLimited ? await claimed : undefined;
    // By then it has its lease.
    setImmediate(() => this.#opening.splice(this.#opening.indexOf(sessionId), 1));
    if (refusal) throw refusal;
  }

  /** Gives the refusal, if there is one. A relay whose database is away refuses nothing. */
  async claim({ afresh = false } = {}): Promise<ReinsError | undefined> {
    const open = new Set([...this.#leased(), ...this.#opening]);
    const names = [...open]
      .map((id) => createHmac('sha256', this.#secret).update(id).digest('base64url'))
      .toSorted();
    if (!afresh && this.#opening.length === 0 && names.join() === this.#claimed) return undefined;
    this.#claimed = names.join();
    try {
      const { usage } = await this.#uplink.ask({ for: 'sessions', names });
      this.#isLimited = usage.sessions.most !== null;
      return undefined;
    } catch (error) {
      if (!(error instanceof ReinsError) || error.code !== 'quota') return undefined;
      this.#isLimited = true;
      return error;
    }
  }
}
