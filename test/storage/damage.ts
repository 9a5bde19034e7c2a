// Ways to damage a home's databases, and the way back.
import { closeSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { listBackups } from '../../src/daemon/store/backups.ts';
import { Database } from '../../src/daemon/store/database.ts';
import { appdataSchema } from '../../src/daemon/store/schemas.ts';
import { indexed } from '../history/terminal.ts';

export const PAGE_BYTES = 4096;
export const pathOf = (world, name) => join(world.env.REINS_HOME, `${name}.db`);
export const removeBackups = (world) =>
  listBackups(world.env.REINS_HOME, appdataSchema).forEach(({ path }) => rmSync(path));

export function zeroPage(path, page) {
  const file = openSync(path, 'r+');
  writeSync(file, Buffer.alloc(PAGE_BYTES), 0, PAGE_BYTES, (page - 1) * PAGE_BYTES);
  closeSync(file);
}

/** Zeroes the page that leads to all of a table's rows. */
export function destroyTable(path, table) {
  const db = new Database(path);
  const { rootpage } = db.get('SELECT rootpage FROM sqlite_schema WHERE name = ?', table);
  db.close();
  zeroPage(path, rootpage);
}

export function zeroPageHolding(path, text) {
  const offset = readFileSync(path).indexOf(text);
  expect(offset).toBeGreaterThan(0);
  zeroPage(path, Math.floor(offset / PAGE_BYTES) + 1);
}

export async function repair(world) {
  const { code, stdout, stderr } = await world.cli('repair', '--yes');
  expect([code, stderr]).toEqual([0, '']);
  expect((await world.cli('repair')).stdout).toContain('Nothing is damaged');
  await world.start();
  await indexed(world);
  return stdout;
}
