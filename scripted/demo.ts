/** Opens Reins on a sample project, with the real engines and a scripted model. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { inherited, offlineEnvironment } from './environment.ts';
import { startModel } from './model.ts';
import { allowSampleTests, createSampleProject } from './sample-project.ts';
import { story } from './story.ts';

const neededForAWindow = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'XDG_RUNTIME_DIR',
  'XDG_SESSION_TYPE',
  'XDG_CURRENT_DESKTOP',
  'XDG_DATA_DIRS',
  'DBUS_SESSION_BUS_ADDRESS',
  'BROWSER',
  'WSL_DISTRO_NAME',
  'WSL_INTEROP',
];

// The handlers stay, because npm passes Ctrl+C on and a second signal must not end the clean-up.
const stopped = new Promise((resolve) => {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
});

const home = realpathSync(mkdtempSync(join(tmpdir(), 'reins-demo-')));
const project = createSampleProject(home);
const model = await startModel({ keepRequests: false, fallback: () => story(project) });
const env = {
  // X11 looks for this file in HOME, which is about to change.
  XAUTHORITY: join(homedir(), '.Xauthority'),
  ...inherited(neededForAWindow),
  ...offlineEnvironment({ home, modelUrl: model.url }),
};
allowSampleTests(env.CLAUDE_CONFIG_DIR);

async function reins(...args: string[]): Promise<boolean> {
  const command = join(import.meta.dirname, '..', 'bin', 'reins.js');
  const child = spawn(process.execPath, [command, ...args], { env, stdio: 'inherit' });
  await once(child, 'exit');
  return child.exitCode === 0;
}

console.log('The model in this demo is scripted: every prompt gets the same story.');
console.log('Codex and Claude Code are real. They work in a temporary folder, with no account.\n');
try {
  if (await reins(project)) {
    console.log('\nPress Ctrl+C to end the demo and remove its files.');
    await stopped;
  } else {
    process.exitCode = 1;
  }
} finally {
  await reins('quit');
  await model.close();
  rmSync(home, { recursive: true, force: true, maxRetries: 10 });
}
