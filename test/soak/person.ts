// One person in one session, who sends, steers, queues, stops and repeats at random.
import { deepStrictEqual } from 'node:assert';
import { setTimeout as pause } from 'node:timers/promises';
import { run, say, type Model, type Reply } from '../../scripted/model.ts';
import type { Receipt } from '../../src/protocol/messages.ts';
import { pick, seeded } from '../crash/random.ts';
import type { TestSession } from '../session.ts';

/** A file in the project, in which each command notes the message that it ran for. */
export const EFFECTS = 'effects';

const ANSWERS: ((text: string) => Reply[])[] = [
  () => [[say('Done.')]],
  () => [[say('An answer that takes its time.', { pieceLength: 3, gapMs: 40 })]],
  (text) => [[run(`echo '${text}' >> ${EFFECTS}`)], [say('Noted.', { pieceLength: 1, gapMs: 30 })]],
];

export interface Sent extends Receipt {
  text: string;
  queue: boolean;
}

export class Person {
  readonly session: TestSession;
  readonly sent: Sent[] = [];
  readonly did = { steers: 0, queued: 0, stops: 0, retries: 0 };
  readonly #model: Model;
  readonly #name: string;
  readonly #random: () => number;

  constructor(session: TestSession, model: Model, name: string) {
    this.#model = model;
    this.session = session;
    this.#name = name;
    this.#random = seeded(name);
  }

  async act() {
    await this.#send();
    if (this.#random() < 0.1) await this.#retry();
    // Not a wait for anything: it spreads what comes next over the moments of a turn.
    await pause(this.#random() * 400);
    if (this.#random() < 0.05) await this.#stopAndResume();
    if (this.#random() < 0.3) await this.session.rest();
  }

  async #send() {
    const text = `Message ${this.sent.length} of ${this.#name}`;
    this.#model.script(text, ...pick(ANSWERS, this.#random)(text));
    const queue = this.#random() < 0.3;
    if (queue) this.did.queued += 1;
    else if (this.session.view.detail.get().session.status === 'working') this.did.steers += 1;
    this.sent.push({ ...(await this.session.send(text, { queue })), text, queue });
  }

  async #retry() {
    const { text, queue, queueId, operationId } = pick(this.sent.slice(-3), this.#random);
    const receipt = await this.session.send(text, { queue, operationId });
    deepStrictEqual(receipt, { queueId, operationId });
    this.did.retries += 1;
  }

  async #stopAndResume() {
    await this.session.call('session.stop');
    if (this.#random() < 0.5) await this.session.rest();
    await this.session.call('outbox.resume');
    this.did.stops += 1;
  }
}
