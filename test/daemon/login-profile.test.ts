import { describe, expect } from 'vitest';
import { run } from '../../scripted/model.ts';
import { ENGINES, test } from '../world.ts';

describe.skipIf(process.platform === 'win32').for(ENGINES)('%s, started from an icon', (engine) => {
  test.for([
    ['is noisy', 'echo "Welcome! PATH=/nowhere"; echo warning >&2'],
    ['hangs', 'sleep 1000'],
  ])('finds the tools and the proxy of a profile that %s', async ([, ending], { world }) => {
    const inHome = { root: world.home, mode: 0o755 };
    world.write('my tools/greet', '#!/bin/sh\necho "hello through $HTTPS_PROXY"\n', inHome);
    // Interactive only, as a version manager is, so an engine's own login shell finds nothing.
    const exports = `PATH="$HOME/my tools:$PATH" HTTPS_PROXY=${world.model.url} NO_PROXY=127.0.0.1`;
    world.write('.bash_profile', `case $- in *i*) export ${exports}; ${ending};; esac\n`, inHome);
    Object.assign(world.env, { PATH: '/usr/bin:/bin', SHELL: '/bin/bash' });
    world.write('.claude/settings.json', '{"permissions":{"allow":["Bash(greet)"]}}', inHome);

    const session = await world.session(engine, { level: engine === 'codex' ? 'auto' : 'edit' });
    await session.turn(world.model.script('Greet', [run('greet')]));
    const [, { output }] = await session.rows();
    expect(output).toContain(`hello through ${world.model.url}`);
  });
});
