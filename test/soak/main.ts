// `npm run soak -- [--seed S] [--messages N] [--sessions N]`
import { randomInt } from 'node:crypto';
import { cpSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { World } from '../bare-world.ts';
import { HAS_PROC } from '../crash/processes.ts';
import { soak, SOAK_WORLD } from './soak.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(randomInt(1e6)) },
    messages: { type: 'string', default: '1000' },
    sessions: { type: 'string', default: '10' },
  },
});
const [messages, sessions] = [Number(values.messages), Number(values.sessions)];
if (![messages, sessions].every((count) => Number.isInteger(count) && count > 0)) {
  throw new Error('--messages and --sessions take whole numbers above 0.');
}
if (!HAS_PROC) throw new Error('The soak finds its victims in /proc, so it runs on Linux only.');

console.log(`Seed ${values.seed}: ${messages} messages over ${sessions} sessions`);
const world = await World.create(SOAK_WORLD);
try {
  const { faults, unknown, ...done } = await soak(world, {
    seed: values.seed,
    messages,
    sessions,
    messagesPerKill: 12,
    onProgress: (sent) => sent % 100 === 0 && console.error(`${sent} sent`),
  });
  console.log(done);
  for (const [finding, texts] of Object.entries({ ...faults, unknown })) {
    console.log([`${finding}: ${texts.length}`, ...texts].join('\n  '));
  }
  if (Object.values(faults).flat().length > 0) {
    cpSync(world.home, `${world.home}-failed`, { recursive: true });
    console.error(`${world.log}The transcripts and databases are kept in ${world.home}-failed.`);
    process.exitCode = 1;
  }
} finally {
  await world.close();
}
