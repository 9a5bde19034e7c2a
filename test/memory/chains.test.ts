// For a longer search: REINS_SEED=7 REINS_CHAINS=20 npm test -- test/memory/chains
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SEED, seeded } from '../crash/random.ts';
import type { TestSession } from '../session.ts';
import { ENGINES, World } from '../world.ts';
import { forkOf, messagesOf, promptsAfter, textsOf } from './prompts.ts';

const CHAINS = Number(process.env.REINS_CHAINS ?? 1);
const STEPS = Number(process.env.REINS_CHAIN_STEPS ?? 10);

const sinceClear = (texts: string[]) => texts.slice(texts.lastIndexOf('/clear') + 1);

/** A person at one session, with the messages that they expect to see there. */
class Person {
  readonly #world: World;
  #session: TestSession;
  #expected: string[] = [];
  #beforeRewind: string[] | undefined;
  #sent = 0;

  constructor(world: World, session: TestSession) {
    this.#world = world;
    this.#session = session;
  }

  async send() {
    const text = `Message ${++this.#sent}`;
    this.#add(text);
    expect(await promptsAfter(this.#world, this.#session, text)).toEqual(
      sinceClear(this.#expected),
    );
  }

  async clear() {
    this.#add('/clear');
    await this.#session.turn('/clear');
  }

  /** `back` counts from the last message, as it does for a fork. */
  async rewind(back: number) {
    const message = await this.#message(back);
    if (!message) return;
    await this.#session.call('rewind.apply', { rowId: message.id });
    this.#beforeRewind = this.#expected;
    this.#expected = this.#expected.slice(0, message.index);
  }

  async undo() {
    if (!this.#beforeRewind) return;
    await this.#session.call('rewind.undo');
    this.#expected = this.#beforeRewind;
    this.#beforeRewind = undefined;
  }

  /** Goes on in the fork, which holds nothing from before a `/clear`. */
  async fork(back: number) {
    const message = back === 0 ? undefined : await this.#message(back - 1);
    this.#session = await forkOf(this.#world, this.#session, message?.id);
    this.#expected = sinceClear(this.#expected.slice(0, message?.index));
    this.#beforeRewind = undefined;
  }

  async restart(choice: number) {
    await this.#world.restart(choice % 2 === 0 ? undefined : 'SIGKILL');
  }

  async checkScreen() {
    expect(await textsOf(this.#session)).toEqual(this.#expected);
  }

  /** Asks in a fork, since a message in the session itself would end the chance to undo. */
  async checkModel() {
    const fork = await forkOf(this.#world, this.#session);
    const expected = [...sinceClear(this.#expected), 'Check'];
    expect(await promptsAfter(this.#world, fork, 'Check')).toEqual(expected);
    expect(await textsOf(fork)).toEqual(expected);
  }

  #add(text: string) {
    this.#expected = [...this.#expected, text];
    this.#beforeRewind = undefined;
  }

  async #message(back: number) {
    const messages = await messagesOf(this.#session);
    if (messages.length === 0) return undefined;
    const index = messages.length - 1 - (back % messages.length);
    return { id: messages[index].id, index };
  }
}

const WEIGHTS = { send: 6, rewind: 4, undo: 2, fork: 2, clear: 1, restart: 1 };
type Step = [action: keyof typeof WEIGHTS, choice: number];

const step = fc.tuple(
  fc.oneof(
    ...Object.entries(WEIGHTS).map(([action, weight]) => ({
      arbitrary: fc.constant(action as Step[0]),
      weight,
    })),
  ),
  fc.constantFrom(0, 0, 0, 1, 1, 2, 3),
);

async function follow(engine: string, steps: Step[]) {
  const world = await World.create();
  try {
    const person = new Person(world, await world.session(engine));
    await person.send();
    await person.send();
    for (const [action, choice] of steps) {
      await person[action](choice);
      await person.checkScreen();
      if (action !== 'send') await person.checkModel();
    }
    await person.send();
    await person.checkScreen();
    expect(world.log).toBe('');
  } finally {
    await world.close();
  }
}

test.for(ENGINES)(
  '%s: after any chain of steps, the model gets the prompts that are on screen',
  { timeout: CHAINS * STEPS * 30_000 },
  async (engine) => {
    const chain = fc.array(step, { minLength: STEPS, maxLength: STEPS });
    await fc.assert(
      fc.asyncProperty(chain, (steps) => follow(engine, steps)),
      // Each try at a shorter chain would take as long as the test itself.
      { seed: seeded(SEED)() * 2 ** 31, numRuns: CHAINS, endOnFailure: true, unbiased: true },
    );
  },
);
