import { describe, expect } from 'vitest';
import { HAS_PROC } from '../crash/processes.ts';
import { SEED } from '../crash/random.ts';
import { test } from '../world.ts';
import { soak, SOAK_WORLD } from './soak.ts';

describe.skipIf(!HAS_PROC)('a short soak (needs /proc)', () => {
  test.override({ options: SOAK_WORLD });

  test('loses, repeats and strands no message', { timeout: 240_000 }, async ({ world }) => {
    const plan = { seed: SEED, sessions: 4, messages: 100, messagesPerKill: 8 };
    const { faults, ...counts } = await soak(world, plan);
    console.log(`Short soak, seed ${SEED}: ${JSON.stringify(counts)}`);

    expect(Object.entries(faults).filter(([, texts]) => texts.length > 0)).toEqual([]);
    expect(counts.messages).toBe(plan.messages);
    expect(counts.kills.daemon).toBeGreaterThan(0);
  });
});
