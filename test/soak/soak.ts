import { setTimeout as pause } from 'node:timers/promises';
import { ENGINES, type World } from '../bare-world.ts';
import { allowCommands } from '../crash/commands.ts';
import { signal, stillAlive } from '../crash/processes.ts';
import { seeded } from '../crash/random.ts';
import { audit } from './audit.ts';
import { Killer } from './killer.ts';
import { EFFECTS, Person } from './person.ts';

export const SOAK_WORLD = { keepRequests: false };

/** With no message sent for this long, whatever is left counts as stuck. */
const STALL_MS = 90_000;

export interface Plan {
  seed: string;
  sessions: number;
  messages: number;
  /** On average. Counting in messages keeps the mix alike on fast and slow machines. */
  messagesPerKill: number;
  onProgress?: (sent: number) => void;
}

export async function soak(world: World, plan: Plan) {
  allowCommands(world);
  world.write(EFFECTS, '');
  const people: Person[] = [];
  for (let index = 0; index < plan.sessions; index++) {
    const engine = ENGINES[index % ENGINES.length];
    people.push(
      new Person(await world.session(engine), world.model, `${engine} ${plan.seed}.${index}`),
    );
  }
  const killer = new Killer(world, plan.seed);
  await play(people, killer, plan);
  const { faults, unknown, commands } = await audit(world, people);

  await world.stop();
  const survivors = stillAlive(killer.seen);
  signal(survivors, 'SIGKILL');
  const total = (what: string) => people.reduce((sum, { did }) => sum + did[what], 0);
  return {
    messages: people.flatMap(({ sent }) => sent).length,
    actions: Object.fromEntries(Object.keys(people[0].did).map((what) => [what, total(what)])),
    commands,
    kills: killer.kills,
    faults: { ...faults, survivors: survivors.map(({ args }) => args.join(' ')) },
    unknown,
  };
}

async function play(people: Person[], killer: Killer, plan: Plan) {
  const random = seeded(plan.seed);
  const stalled = Promise.withResolvers<void>();
  const watchdog = setTimeout(() => stalled.resolve(), STALL_MS);
  let strikes = Promise.resolve();
  let sent = 0;

  async function live(person: Person) {
    while (person.sent.length < plan.messages / plan.sessions) {
      if (random() < 1 / plan.messagesPerKill) {
        const delay = random() * 500;
        strikes = strikes.then(() => pause(delay)).then(() => killer.strike());
      }
      await person.act();
      watchdog.refresh();
      sent += 1;
      plan.onProgress?.(sent);
    }
  }

  async function playToRest() {
    await Promise.all(people.map(live));
    await strikes;
    await Promise.all(people.map(({ session }) => session.rest()));
  }

  await Promise.race([playToRest(), stalled.promise]).finally(() => clearTimeout(watchdog));
}
