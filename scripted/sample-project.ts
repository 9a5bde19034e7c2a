/** The project that the demo opens: a shopping cart with one real bug and a test that finds it. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inherited } from './environment.ts';

export const bug = {
  path: 'src/cart.js',
  wrong: '  return subtotal(items) - discountPercent;',
  right: `  const share = 1 - discountPercent / 100;
  return Math.round(subtotal(items) * share);`,
};

const cart = `/** Prices are whole cents. */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function total(items, discountPercent = 0) {
${bug.wrong}
}
`;

const tests = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { subtotal, total } from '../src/cart.js';

const items = [
  { name: 'Tea', price: 450, quantity: 2 },
  { name: 'Mug', price: 1100, quantity: 1 },
];

test('adds up the items', () => assert.equal(subtotal(items), 2000));
test('costs nothing when empty', () => assert.equal(total([]), 0));
test('takes a percentage off', () => assert.equal(total(items, 10), 1800));
`;

// Node's own reporters leave colour out when an engine captures their output.
const reporter = String.raw`export default async function* report(events) {
  for await (const { type, data } of events) {
    if (type === 'test:pass') yield '\x1b[32m✔\x1b[0m ' + data.name + '\n';
    if (type !== 'test:fail') continue;
    const { expected, actual } = data.details.error.cause;
    yield '\x1b[1;31m✖ ' + data.name + '\x1b[0m\n';
    yield '  expected \x1b[32m' + expected + '\x1b[0m, got \x1b[31m' + actual + '\x1b[0m\n';
  }
}
`;

const manifest = {
  name: 'corner-shop',
  version: '1.0.0',
  type: 'module',
  files: ['src'],
  // `node --test` uses a child process, whose results get lost in Codex's Linux sandbox.
  scripts: { test: 'node --test-reporter=./reporter.js test/cart.test.js' },
};

const files = {
  'README.md': '# Corner shop\n\nA sample project for the Reins demo. One of its tests fails.\n',
  'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
  // Otherwise npm asks its registry for a newer npm.
  '.npmrc': 'offline=true\nupdate-notifier=false\n',
  'reporter.js': reporter,
  [bug.path]: cart,
  'test/cart.test.js': tests,
};

/** Writes the project into a new folder under `parent`, and returns that folder. */
export function createSampleProject(parent: string): string {
  const project = join(parent, manifest.name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), content);
  }
  commitAll(project);
  return project;
}

/** Changes, rewind and worktrees need a repository. Without git, the rest of the demo still works. */
function commitAll(project: string): void {
  const env = { ...inherited(['PATH', 'SystemRoot']), GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) => spawnSync('git', args, { cwd: project, env });
  git('init', '--initial-branch=main');
  git('config', 'user.name', 'Demo');
  git('config', 'user.email', 'demo@example.com');
  git('add', '.');
  git('commit', '--message=Open the shop');
}

export function restoreBug(project: string): void {
  writeFileSync(join(project, bug.path), cart);
}

/** Codex runs the tests in its sandbox unasked. With this rule Claude does not ask either. */
export function allowSampleTests(claudeFolder: string): void {
  const settings = { permissions: { allow: ['Bash(npm test)'] } };
  writeFileSync(join(claudeFolder, 'settings.json'), JSON.stringify(settings));
}
