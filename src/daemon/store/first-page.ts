/**
 * A database's first page leads to all the others, so without it nothing can be read. The part that
 * matters seldom changes, so Reins keeps a spare for `reins repair`.
 */
import { closeSync, existsSync, openSync, readFileSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { makePrivateFolder, writePrivateFile } from '../../platform/private-files.ts';
import { backupsFolder, databasePath } from './backups.ts';
import type { Schema } from './migrate.ts';

const PAGE_BYTES = 4096;
/** The header holds counters, which change with every write. */
const HEADER_BYTES = 100;
/** Where the header holds the database's version. */
const VERSION_OFFSET = 60;
/** Where the header says how many pages there are. With 0, SQLite goes by the file's size. */
const PAGE_COUNT_OFFSET = 28;

const sparePath = (home: string, { name }: Schema): string =>
  join(backupsFolder(home), `${name}.first-page`);

export function hasSpareFirstPage(home: string, schema: Schema): boolean {
  return existsSync(sparePath(home, schema));
}

/** The database must be closed: closing the file here would end this process's locks on it. */
export function keepFirstPage(home: string, schema: Schema): void {
  const page = readPage(databasePath(home, schema), 1);
  if (hasSpareFirstPage(home, schema) && isSamePage(page, readFileSync(sparePath(home, schema))))
    return;
  makePrivateFolder(backupsFolder(home));
  writePrivateFile(sparePath(home, schema), page);
}

/** Writes the spare over the first page of `copy`, which is a copy of the damaged database. */
export function replaceFirstPage(home: string, schema: Schema, copy: string): void {
  writePage(copy, 1, readFileSync(sparePath(home, schema)));
}

/** Pages are numbered from 1. */
export function readPage(path: string, number: number): Buffer {
  const page = Buffer.alloc(PAGE_BYTES);
  withFile(path, 'r', (file) => readSync(file, page, { position: (number - 1) * PAGE_BYTES }));
  return page;
}

/** Takes a page from another file, whose length may differ. */
export function writePage(path: string, number: number, page: Buffer): void {
  if (number === 1) page.writeUInt32BE(0, PAGE_COUNT_OFFSET);
  withFile(path, 'r+', (file) => writeSync(file, page, 0, PAGE_BYTES, (number - 1) * PAGE_BYTES));
}

function isSamePage(page: Buffer, spare: Buffer): boolean {
  return (
    page.subarray(HEADER_BYTES).equals(spare.subarray(HEADER_BYTES)) &&
    page.readUInt32BE(VERSION_OFFSET) === spare.readUInt32BE(VERSION_OFFSET)
  );
}

function withFile(path: string, flags: string, use: (file: number) => void): void {
  const file = openSync(path, flags);
  try {
    use(file);
  } finally {
    closeSync(file);
  }
}
