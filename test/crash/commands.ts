import type { World } from '../bare-world.ts';

/** Lets Claude run commands unasked, as Codex does in its sandbox. */
export function allowCommands(world: World) {
  const settings = JSON.stringify({ permissions: { allow: ['Bash'] } });
  world.write('settings.json', settings, { root: world.env.CLAUDE_CONFIG_DIR });
}
