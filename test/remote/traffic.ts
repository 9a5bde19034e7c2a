import { expect } from 'vitest';
import { until } from '../../src/client/store.ts';
import { Unsent } from '../../src/client/unsent.ts';
import { readTranscripts } from '../crash/transcripts.ts';
import { TestSession } from '../session.ts';
import { ENGINES, type World } from '../world.ts';
import type { paired } from './remote-world.ts';

const noDisk = { load: async () => [], put: async () => undefined, remove: async () => undefined };

/**
 * Sends from a phone to a session of each engine, with `disturb` running beside each burst. Then
 * holds the engines' own transcripts to exactly once and in order, and the phone to the desk.
 */
export async function sendThrough(
  world: World,
  phone: Awaited<ReturnType<typeof paired>>,
  { bursts, perBurst }: { bursts: number; perBurst: number },
  disturb: (burst: number) => Promise<unknown>,
) {
  const desks = await Array.fromAsync(ENGINES, (engine) => world.session(engine));
  const views = desks.map(({ sessionId }) => new TestSession(phone, sessionId).view);
  const unsent = new Unsent(phone.client, noDisk);
  const sent = desks.map((): string[] => []);
  for (let burst = 0; burst < bursts; burst++) {
    const outcomes = Array.from({ length: perBurst }, (_, index) => {
      const operationId = crypto.randomUUID();
      sent[index % 2].push(operationId);
      return unsent.send({
        sessionId: desks[index % 2].sessionId,
        operationId,
        text: `Message ${burst}.${index}`,
      });
    });
    await outcomes[0];
    await disturb(burst);
    for (const outcome of outcomes) expect(await outcome).toHaveProperty('receipt');
  }

  for (const [index, desk] of desks.entries()) {
    const { outbox } = await desk.rest();
    // A kill between Codex's two records of a message leaves it for the person to decide.
    expect(outbox.filter(({ state }) => state !== 'unknown')).toEqual([]);
    const delivered = sent[index].filter(
      (id) => !outbox.some(({ operationId }) => operationId === id),
    );
    expect(readTranscripts(world).ids.filter((id) => sent[index].includes(id))).toEqual(delivered);
    const { rows } = await desk.call('timeline.page');
    const window = await until(
      views[index].window,
      (held) => held?.rows.at(-1)?.revision === rows.at(-1)?.revision && held,
    );
    expect(window.rows.slice(-20)).toEqual(rows.slice(-20));
  }
}
