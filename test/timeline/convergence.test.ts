import { setImmediate as settled } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HEAD_LENGTH } from '../../src/daemon/timeline/heads.ts';
import type { Row, RowContent } from '../../src/protocol/rows.ts';
import { Simulation } from './simulation.ts';

// For a longer search: TIMELINE_SEED=7 TIMELINE_RUNS=20000 npm test -- convergence
const seed = Number(process.env.TIMELINE_SEED ?? 1);
const numRuns = Number(process.env.TIMELINE_RUNS ?? 300);

/** Two of these fill a page. */
const BULK = 'b'.repeat(20_000);

/** `n` picks the row that an action is about, or its variant. */
type Action = (sim: Simulation, n: number, newId: () => string) => unknown;

const among = <T>(items: T[], n: number): T | undefined => items[n % items.length];

function onRunning(act: (sim: Simulation, row: Row, n: number) => void): Action {
  return (sim, n) => {
    const row = among(
      sim.daemonRows().filter(({ status }) => status === 'running'),
      n,
    );
    if (row) act(sim, row, n);
  };
}

function onAny(act: (sim: Simulation, row: Row, n: number) => void): Action {
  return (sim, n) => {
    const row = among(sim.daemonRows(), n);
    if (row) act(sim, row, n);
  };
}

function reworded(row: RowContent, n: number): RowContent {
  return row.kind === 'command' ? { ...row, exitCode: n } : ({ ...row, text: `${n}` } as never);
}

/** Each with its weight. */
const actions: Record<string, [number, Action]> = {
  openText: [
    4,
    ({ timeline }, _, newId) =>
      timeline.put({ id: newId(), kind: 'assistant', status: 'running', text: 'Done.' }),
  ],
  openCommand: [
    2,
    ({ timeline }, _, newId) =>
      timeline.put({ id: newId(), kind: 'command', status: 'running', command: 'make' }),
  ],
  addSettled: [
    5,
    ({ timeline }, n, newId) => {
      for (let count = 0; count <= n % 3; count++) {
        timeline.put({ id: newId(), kind: 'assistant', status: 'done', text: BULK });
      }
    },
  ],
  reserve: [1, (sim, _, newId) => sim.reserve(newId())],
  fillReserved: [2, (sim) => sim.fillReserved()],
  append: [6, onRunning(({ timeline }, { id }, n) => timeline.append(id, ` ${n}🐎`))],
  appendPastHead: [
    1,
    onRunning(({ timeline }, { id }, n) =>
      timeline.append(id, '🐎'.repeat(HEAD_LENGTH.text / 2 - (n % 8))),
    ),
  ],
  settle: [
    3,
    onRunning(({ timeline }, { id }) => timeline.amend(id, (row) => ({ ...row, status: 'done' }))),
  ],
  settleReworded: [
    1,
    onRunning(({ timeline }, { id }, n) =>
      timeline.amend(id, (row) => ({ ...reworded(row, n), status: 'failed' })),
    ),
  ],
  revise: [4, onAny(({ timeline }, { id }, n) => timeline.amend(id, (row) => reworded(row, n)))],
  reportAsRunning: [
    1,
    onAny(({ timeline }, { id }) => timeline.amend(id, (row) => ({ ...row, status: 'running' }))),
  ],
  withdraw: [1, onAny(({ timeline }, { id }) => timeline.withdraw({ id }))],
  rollBack: [
    1,
    ({ timeline }, _, newId) =>
      expect(() =>
        timeline.transaction(() => {
          timeline.interrupt();
          timeline.put({
            id: newId(),
            kind: 'assistant',
            status: 'running',
            text: 'Never stored.',
          });
          throw new Error('No room.');
        }),
      ).toThrow('No room.'),
  ],
  restart: [1, (sim) => sim.restart()],

  loadOlder: [6, (sim) => sim.loadOlder()],
  serve: [8, (sim) => sim.serve()],
  deliverEvents: [
    8,
    (sim, n) => {
      for (let count = 0; count <= n % 5; count++) sim.deliver('events');
    },
  ],
  deliverReply: [5, (sim) => sim.deliver('replies')],
  flush: [4, (sim) => sim.flush()],
  loseEvent: [2, (sim) => sim.lose('events')],
  loseReply: [1, (sim) => sim.lose('replies')],
  dropLink: [1, (sim) => sim.dropLink()],
  passTime: [4, (sim) => sim.passTime()],
  setVisible: [1, (sim, n) => sim.setVisible(n % 3 > 0)],
};

const steps = fc.array(
  fc.tuple(
    fc.oneof(
      ...Object.entries(actions).map(([name, [weight]]) => ({
        weight,
        arbitrary: fc.constant(name),
      })),
    ),
    fc.nat(50),
  ),
  { maxLength: 150, size: 'max' },
);

/** Orders of events that a short search can miss. */
const examples = ['reserve openCommand withdraw fillReserved'].map(
  (names): [[string, number][]] => [names.split(' ').map((name) => [name, 0])],
);

/** Watches every window that the client ever shows, and lists what a person should never see. */
function glitchesOf(sim: Simulation): string[] {
  const glitches: string[] = [];
  const final = new Set<string>();
  let before: readonly Row[] = [];
  sim.view.window.subscribe(() => {
    const rows = sim.view.window.get()?.rows ?? [];
    const ids = new Set(rows.map(({ id }) => id));
    if (ids.size < rows.length) glitches.push('a row shows twice');
    for (const { id } of sim.resetting ? [] : before) {
      if (!ids.has(id)) glitches.push(`${id} blinks out`);
    }
    for (const [index, { id, status }] of rows.entries()) {
      if (index > 0 && Number(id) < Number(rows[index - 1].id)) glitches.push(`${id} is misplaced`);
      if (status !== 'running') final.add(id);
      else if (final.has(id)) glitches.push(`${id} runs again`);
    }
    before = rows;
  });
  return glitches;
}

/** Keeps a failure's report readable. */
function inShort(rows: readonly Row[]) {
  return rows.map((row) =>
    'text' in row ? { ...row, text: [row.text.length, row.text.slice(-200)] } : row,
  );
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
});
afterEach(() => void vi.useRealTimers());

test(
  "a client's window ends equal to the daemon's, and never glitches on the way",
  { timeout: 60_000 + numRuns * 100 },
  async () => {
    const property = fc.asyncProperty(steps, async (chosen) => {
      const sim = new Simulation();
      const glitches = glitchesOf(sim);
      let lastId = 0;
      try {
        await sim.flush();
        for (const [name, n] of chosen) {
          await actions[name][1](sim, n, () => String(++lastId));
          await settled();
        }

        // The network mends. No further change comes to show the client what it has missed.
        sim.setVisible(true);
        for (let round = 0; round < 4; round++) {
          await sim.flush();
          await sim.passTime();
        }
        await sim.flush();
        const expected = sim.daemonRows();
        const { rows, from } = sim.view.window.get();
        expect(inShort(rows)).toEqual(inShort(expected.filter((row) => row.position >= from)));

        for (let left = expected.length; left > 0 && sim.view.window.get().hasOlder; left--) {
          sim.loadOlder();
          await sim.flush();
        }
        expect(inShort(sim.view.window.get().rows)).toEqual(inShort(expected));
        expect(glitches).toEqual([]);
      } finally {
        sim.close();
      }
    });
    await fc.assert(property, { seed, numRuns, examples });
  },
);
