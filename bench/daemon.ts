/** Starts the daemon, calls it from the command line, and sends to each engine. */
import { setTimeout as sleep } from 'node:timers/promises';
import { gate, say } from '../scripted/model.ts';
import { ENGINES, type World } from '../test/bare-world.ts';
import { inWorld, memoryOf, report, timed } from './figures.ts';

async function untilAnswering(world: World, engine: string, typingMs: number): Promise<number> {
  const session = await world.session(engine);
  if (typingMs) await Promise.all([session.call('session.prepare'), sleep(typingMs)]);
  const asked = gate();
  const prompt = world.model.script(`Go ${crypto.randomUUID()}`, [asked, say('Gone.')]);
  const ms = await timed(() => Promise.all([session.send(prompt), asked.reached]));
  asked.open();
  await session.rest();
  return ms;
}

await inWorld((world) =>
  report('daemon', 7, async () => {
    await world.stop();
    return {
      'start until it answers (ms)': await timed(() => world.start()),
      'idle memory (MiB)': memoryOf(world.daemon?.pid, 'VmRSS'),
      'reins status (ms)': await timed(() => world.cli('status')),
    };
  }),
);

for (const engine of ENGINES) {
  await inWorld((world) =>
    report(`${engine}: send until the model is asked`, 7, async () => {
      await world.restart();
      return {
        'with no warning (ms)': await untilAnswering(world, engine, 0),
        'after 1 s of typing (ms)': await untilAnswering(world, engine, 1000),
      };
    }),
  );
}
