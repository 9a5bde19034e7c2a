import { pick, seeded } from './random.ts';

const VICTIMS = {
  codex: ['daemon', 'engine'],
  claude: ['daemon', 'host', 'engine', 'daemon and host'],
} as const;

const MESSAGES = ['first', 'later', 'steering', 'queued'] as const;

/** Each boundary of delivery, with the state that the outbox must show there. */
export const BOUNDARIES = {
  /** The engine is starting or, for a queued message, busy with the turn before. */
  stored: 'stored',
  /** The frame never reaches the engine. */
  dispatched: 'dispatched',
  /** The frame reaches an engine whose sender has just died. */
  'in the pipe': 'dispatched',
  /** The engine has acknowledged it. Unless it steers, the kill races with the record. */
  read: 'dispatched',
  /** The model has it, and the daemon has not been told. */
  recorded: 'dispatched',
  'being answered': 'delivered',
  'running a tool': 'delivered',
  /** The engine has ended the turn, and the daemon has not been told. */
  answered: 'delivered',
} as const;

export interface Case {
  engine: keyof typeof VICTIMS;
  victim: (typeof VICTIMS.claude)[number];
  message: (typeof MESSAGES)[number];
  boundary: keyof typeof BOUNDARIES;
}

export const ALL_CASES = Object.entries(VICTIMS)
  .flatMap(([engine, victims]) => victims.map((victim) => ({ engine, victim })))
  .flatMap((partial) => MESSAGES.map((message) => ({ ...partial, message })))
  .flatMap((partial) => Object.keys(BOUNDARIES).map((boundary) => ({ ...partial, boundary })))
  // A dead engine reads no pipe, which is the case `dispatched`.
  .filter(({ victim, boundary }) => victim !== 'engine' || boundary !== 'in the pipe') as Case[];

/** One case for each engine at each boundary. */
export function sample(seed: string) {
  const random = seeded(seed);
  const groups = Map.groupBy(ALL_CASES, ({ engine, boundary }) => `${engine} ${boundary}`);
  return [...groups.values()].map((group) => pick(group, random));
}
