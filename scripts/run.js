// Lets each npm script work alone on a fresh clone: installs and builds what is out of date, then
// runs the task on Node 24. Plain JavaScript without libraries, since none may be installed yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { handOver, suitableNode } from '../bin/carried-node.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const inRoot = (...parts) => join(root, ...parts);
const readJson = (...parts) => JSON.parse(readFileSync(inRoot(...parts), 'utf8'));

function tool(name) {
  return inRoot('node_modules', name, readJson('node_modules', name, 'package.json').bin[name]);
}

/** Prints to stderr only, so that the task's own output can be piped. */
function step(node, args) {
  const { status, error } = spawnSync(node, args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

function matchesLockFile() {
  const { packages } = readJson('package-lock.json');
  const ownOptional = Object.keys(packages[''].optionalDependencies).map(
    (name) => `node_modules/${name}`,
  );
  return Object.entries(packages).every(([folder, locked]) => {
    if (folder === '') return true;
    if (!existsSync(inRoot(folder, 'package.json'))) {
      // An optional package may be for another system. Those that Reins names for all must be there.
      const isNeeded = ownOptional.includes(folder) && !locked.os;
      return locked.optional === true && !isNeeded;
    }
    return readJson(folder, 'package.json').version.replace(/^v/, '') === locked.version;
  });
}

function install() {
  if (matchesLockFile()) return;
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Packages are missing. Run this through npm, as in `npm test`.');
  // `npm ci` empties node_modules first, which may hold the very Node that runs this script.
  const command = existsSync(inRoot('node_modules')) ? ['install', '--no-save'] : ['ci'];
  const flags = ['--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
  step(process.execPath, [npm, ...command, ...flags, '--loglevel=error']);
}

/** Folders count too: a deleted file shows only in its folder's time. */
function lastChange(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => lastChange(join(path, name))));
}

const bundles = {
  node: {
    command: ['tsdown'],
    output: 'dist/cli.js',
    // The app's sources count too, because the daemon tells apps which build it comes with.
    sources: ['src', 'tsdown.config.ts'],
  },
  ui: {
    command: ['vite', 'build', '--logLevel=warn'],
    output: 'dist/ui/index.html',
    sources: ['src/ui', 'src/client', 'src/channel', 'src/protocol', 'vite.config.ts'],
  },
};

function isStale({ output, sources }) {
  const built = lastChange(inRoot(output));
  const inputs = [...sources, 'package.json', 'package-lock.json', 'tsconfig.json'];
  return inputs.some((input) => lastChange(inRoot(input)) > built);
}

function build({ command: [name, ...args], output }) {
  const started = new Date();
  step(suitableNode(), [tool(name), ...args]);
  // A file saved while the build ran must still count as newer than it.
  utimesSync(inRoot(output), started, started);
}

function runBuilt(args) {
  Object.values(bundles).filter(isStale).forEach(build);
  // Whatever the task starts as `node` must be new enough too.
  process.env.PATH = dirname(suitableNode()) + delimiter + process.env.PATH;
  handOver(args);
}

const [task, ...args] = process.argv.slice(2);
const tasks = {
  install: () => {},
  build: () => Object.values(bundles).forEach(build),
  prepare: () => Object.values(bundles).filter(isStale).forEach(build),
  'build:node': () => build(bundles.node),
  'build:ui': () => build(bundles.ui),
  start() {
    // npm moves to the package's folder, but `npm start -- .` means where the person stands.
    process.chdir(process.env.INIT_CWD ?? '.');
    runBuilt([inRoot('bin/reins.js'), ...args]);
  },
  test: () => runBuilt([tool('vitest'), 'run', ...args]),
  demo: () => runBuilt([inRoot('scripted/demo.ts'), ...args]),
  docs: () => handOver([inRoot('scripts/docs.ts')]),
  record: () => handOver([inRoot('test/history/recorder/main.ts'), ...args]),
  packed: () => runBuilt([inRoot('test/install/packed.ts'), ...args]),
  mobile: () => runBuilt([inRoot('scripts/mobile.ts'), ...args]),
  bench: () => runBuilt([inRoot('bench/main.ts'), ...args]),
  soak: () => runBuilt([inRoot('test/soak/main.ts'), ...args]),
};

if (!Object.hasOwn(tasks, task)) throw new Error(`Name a task: ${Object.keys(tasks).join(', ')}.`);
install();
tasks[task]();
