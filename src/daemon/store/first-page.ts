/**
 * A database's first page leads to all the others, so without it nothing can be read. The part that
 * matters changes only with the schema, so Reins keeps a spare for `reins repair`.
 */
import { closeSync, existsSync, openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder, writePrivateFile } from '../../platform/private-files.ts';
import { backupsFolder, databasePath } from './backups.ts';
import type { Schema } from './migrate.ts';

const PAGE_BYTES = 4096;
/** Where the header says how many pages there are. With 0, SQLite goes by the file's size. */
const PAGE_COUNT_OFFSET = 28;

const sparePath = (home: string, { name }: Schema): string =>
  join(backupsFolder(home), `${name}.first-page`);

export function hasSpareFirstPage(home: string, schema: Schema): boolean {
  return existsSync(sparePath(home, schema));
}

/** The database must be closed: closing the file here would end this process's locks on it. */
export function keepFirstPage(home: string, schema: Schema): void {
  const page = Buffer.alloc(PAGE_BYTES);
  withFile(databasePath(home, schema), 'r', (file) => readSync(file, page));
  page.writeUInt32BE(0, PAGE_COUNT_OFFSET);
  makePrivateFolder(backupsFolder(home));
  writePrivateFile(sparePath(home, schema), page);
}

/** Writes the spare over the first page of `copy`, which is a copy of the damaged database. */
export function replaceFirstPage(home: string, schema: Schema, copy: string): void {
  withFile(copy, 'r+', (file) => writeSync(file, readFileSync(sparePath(home, schema))));
}

function withFile(path: string, flags: string, use: (file: number) => void): void {
  const file = openSync(path, flags);
  try {
    use(file);
  } finally {
    closeSync(file);
  }
}
