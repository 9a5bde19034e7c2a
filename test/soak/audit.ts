// Holds what was sent against the engines' transcripts and the timelines.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../bare-world.ts';
import { readTranscripts } from '../crash/transcripts.ts';
import { EFFECTS, type Person, type Sent } from './person.ts';

/** Gives the texts of the messages that each thing is true of. Only `unknown` is no fault. */
export async function audit(world: World, people: Person[]) {
  const { ids, modelCopies } = readTranscripts(world);
  const effects = readFileSync(join(world.project, EFFECTS), 'utf8').split('\n').filter(Boolean);
  const [lost, twice, stuck, outOfOrder, wrongRows, unknown] = [[], [], [], [], [], []];
  for (const { session, sent } of people) {
    const rows = await session.rows();
    const { outbox, session: summary } = await session.call('session.detail');
    if (summary.status !== 'idle' || rows.some(({ status }) => status === 'running')) {
      stuck.push(`Session ${JSON.stringify(summary)}`);
    }
    for (const [index, message] of sent.entries()) {
      const { operationId, text } = message;
      const records = ids.filter((id) => id === operationId).length;
      const copies = modelCopies.filter((copy) => copy === text).length;
      const runs = effects.filter((effect) => effect === text).length;
      const entry = outbox.find((waiting) => waiting.operationId === operationId);

      if (records > 1 || copies > 1 || runs > 1) twice.push(text);
      else if (entry?.state === 'unknown' && copies > records) unknown.push(text);
      else if (entry) stuck.push(`${text} (${entry.state}: ${entry.reason})`);
      else if (records === 0) lost.push(text);
      else if (rows.filter(({ id }) => id === operationId).length !== 1) wrongRows.push(text);
      if (records > 0 && overtook(message, sent.slice(0, index), ids)) outOfOrder.push(text);
    }
  }
  return {
    faults: { lost, twice, stuck, outOfOrder, wrongRows },
    unknown,
    commands: effects.length,
  };
}

/** A message that is not queued may pass one that is. No other may pass any. */
function overtook({ operationId, queue }: Sent, earlier: Sent[], ids: string[]) {
  const after = new Set(ids.slice(ids.indexOf(operationId) + 1));
  return earlier.some((other) => after.has(other.operationId) && (queue || !other.queue));
}
