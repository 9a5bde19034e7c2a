import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeBinary, codexBinary } from '../../src/platform/engine-binaries.ts';
import { bareEnvironment, temporaryFolder } from './sandbox.ts';

test.each([
  ['codex-cli', codexBinary],
  ['Claude Code', claudeBinary],
])('finds an executable that calls itself %s', (name, find) => {
  const version = execFileSync(find()!, ['--version'], { env: bareEnvironment(), stdio: 'pipe' });
  expect(String(version)).toContain(name);
});

test('finds nothing where the engines are not installed', () => {
  const cwd = temporaryFolder();
  const source = new URL('../../src/platform/engine-binaries.ts', import.meta.url);
  copyFileSync(source, join(cwd, 'copy.mts'));
  const script = `Object.values(require('./copy.mts')).map((find) => find()).join()`;
  const found = execFileSync(process.execPath, ['-p', script], { cwd, env: bareEnvironment() });
  expect(String(found).trim()).toBe(',');
});
