import { test as base } from 'vitest';
import { World, type WorldOptions } from './bare-world.ts';

export * from './bare-world.ts';

/** A test with a world of its own, whose daemon is not started yet. */
export const test = base.extend<{ world: World; options: WorldOptions }>({
  options: {},
  world: async ({ options, onTestFailed }, use) => {
    const world = await World.create(options);
    onTestFailed(() => console.error(world.log));
    await use(world);
    await world.close();
  },
});
