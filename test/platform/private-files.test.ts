import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makePrivateFolder, writePrivateFile } from '../../src/platform/private-files.ts';
import { onWindows, temporaryFolder } from './sandbox.ts';

const mode = (path: string) => statSync(path).mode & 0o777;

test('makes a private folder that its owner can write in', () => {
  const folder = join(temporaryFolder(), 'a', 'b');
  makePrivateFolder(folder);
  writePrivateFile(join(folder, 'secret'), 'ключ');
  expect(readFileSync(join(folder, 'secret'), 'utf8')).toBe('ключ');
  if (!onWindows) expect(mode(folder)).toBe(0o700);
});

test.skipIf(onWindows)('tightens a folder and a file that others could read', () => {
  const folder = temporaryFolder();
  const file = join(folder, 'secret');
  chmodSync(folder, 0o755);
  writeFileSync(file, 'old', { mode: 0o644 });
  makePrivateFolder(folder);
  writePrivateFile(file, 'new');
  expect([mode(folder), mode(file), readFileSync(file, 'utf8')]).toEqual([0o700, 0o600, 'new']);
});

test('a failed write leaves no draft behind', () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'taken'));
  expect(() => writePrivateFile(join(folder, 'taken'), 'text')).toThrow(/taken/);
  expect(readdirSync(folder)).toEqual(['taken']);
});
