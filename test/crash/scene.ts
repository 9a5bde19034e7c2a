// Brings one message to a boundary of delivery, and keeps it there.
import { expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import type { Receipt } from '../../src/protocol/messages.ts';
import type { World } from '../bare-world.ts';
import type { TestSession } from '../session.ts';
import type { Case } from './cases.ts';
import { treeOf } from './processes.ts';
import { isAcknowledgement, Tap, type Held } from './tap.ts';

export const SUBJECT = 'The message under test';

/** Texts that pick out an engine's frames. */
const FRAMES = {
  codex: {
    // The app-server outlives a run, so a later run starts by loading its thread.
    starting: ['"method":"thread/'],
    taken: (id: string) => ['"item/started"', id],
    ended: ['"turn/completed"'],
  },
  claude: {
    starting: ['"initialize"'],
    taken: (id: string) => ['"command_lifecycle"', '"started"', id],
    ended: ['"type":"result"'],
  },
};

export class Scene {
  readonly subjectId = crypto.randomUUID();
  readonly sent: (Receipt & { text: string })[] = [];
  readonly tap: Tap;
  readonly session: TestSession;
  held: Held | undefined;
  readonly #world: World;
  readonly #case: Omit<Case, 'victim'>;
  readonly #turnBefore = gate();
  readonly #answer = gate();

  static async create(world: World, wanted: Omit<Case, 'victim'>) {
    const tap = await Tap.insert(world, wanted.engine);
    return new Scene(world, wanted, tap, await world.session(wanted.engine));
  }

  constructor(world: World, wanted: Omit<Case, 'victim'>, tap: Tap, session: TestSession) {
    this.#world = world;
    this.#case = wanted;
    this.tap = tap;
    this.session = session;
  }

  async send(text: string, options: { operationId?: string; queue?: boolean } = {}) {
    this.sent.push({ ...(await this.session.send(text, options)), text });
  }

  subject() {
    const { queueId } = this.sent.find(({ text }) => text === SUBJECT);
    return this.#world.call('outbox.get', { queueId });
  }

  /** Until this, no turn that was cut short can end by itself. */
  openGates() {
    this.#turnBefore.open();
    this.#answer.open();
  }

  async reachBoundary() {
    const { message, boundary } = this.#case;
    this.#script();
    if (message === 'later') {
      await this.send('An earlier message');
      await this.session.rest();
    }
    const waitsForEngine = boundary === 'stored' && message !== 'queued';
    const starting = waitsForEngine && this.tap.hold('in', ...this.#frames.starting);
    if (message === 'steering' || message === 'queued') {
      await this.send('The turn before');
      if (!starting) await this.#turnBefore.reached;
    }

    const holding = starting || this.#holdSubject();
    await this.send(SUBJECT, { operationId: this.subjectId, queue: message === 'queued' });
    if (message === 'queued' && boundary !== 'stored') this.#turnBefore.open();
    await this.send('A message behind it', { queue: true });
    if (message === 'steering') await this.#letSteerIn();
    this.held = await holding;
    await this.#playOn();
  }

  get #frames() {
    return FRAMES[this.#case.engine];
  }

  #script() {
    const { message, boundary } = this.#case;
    const { script } = this.#world.model;
    // Claude lets a message join a turn only after a tool call.
    const step = message === 'steering' ? run('pwd') : say('Done before.');
    script('The turn before', [this.#turnBefore, step]);
    this.#world.write('endless', '');
    const tools = boundary === 'running a tool' ? [run('tail -f endless')] : [];
    script(SUBJECT, [say(['Half an answer, ', this.#answer, 'and the rest.']), ...tools]);
  }

  #holdSubject() {
    const { boundary } = this.#case;
    const id = this.subjectId;
    if (boundary === 'dispatched' || boundary === 'in the pipe') return this.tap.hold('in', id);
    if (boundary === 'recorded') return this.tap.hold('out', ...this.#frames.taken(id));
    if (boundary !== 'read') return undefined;
    // Holding it on the way in first keeps the acknowledgement of another message out of the trap.
    return this.tap.hold('in', id).then(async (frame) => {
      // The kill is a race, so all else is done before it starts.
      await expect.poll(() => this.sent.at(-1).text).toBe('A message behind it');
      const acknowledged = this.tap.holdNext((seen) => isAcknowledgement(seen, id));
      frame.release('pass');
      return acknowledged;
    });
  }

  async #letSteerIn() {
    if (['stored', 'dispatched', 'in the pipe', 'read'].includes(this.#case.boundary)) return;
    await expect.poll(() => this.tap.hasAcknowledged(this.subjectId)).toBe(true);
    this.#turnBefore.open();
  }

  async #playOn() {
    const { boundary } = this.#case;
    if (boundary === 'recorded') return this.#answer.reached;
    if (this.held || boundary === 'stored') return;
    await this.session.row((row) => row.kind === 'assistant' && row.text.startsWith('Half'));
    // Claude may answer a steer before it has written it down. These boundaries lie after the proof.
    await this.session.row(({ id }) => id === this.subjectId);
    if (boundary === 'being answered') return;
    const ending = boundary === 'answered' && this.tap.hold('out', ...this.#frames.ended);
    this.#answer.open();
    if (ending) return void (this.held = await ending);
    const programs = () => treeOf(this.#world.daemon.pid).map(({ args }) => args[0]);
    await expect.poll(programs).toContain('tail');
  }
}
