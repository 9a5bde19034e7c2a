/**
 * The version of a store's format, in a file of its own.
 *
 * 1. A whole tree at both ends of each turn. Such a store has no version file.
 * 2. The versions of the files that changed, which `appdata.db` lists with their authors.
 */
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '../../platform/private-files.ts';
import { ReinsError } from '../../protocol/errors.ts';

const FORMAT = 2;

export const formatFile = (folder: string): string => join(folder, 'reins-format');

/** Gives nothing for a store that does not exist yet, and throws for one that Reins cannot read. */
export function readFormat(folder: string): number | undefined {
  if (!existsSync(formatFile(folder))) return existsSync(join(folder, 'HEAD')) ? 1 : undefined;
  const format = Number(readFileSync(formatFile(folder), 'utf8'));
  if (format > FORMAT) {
    throw new ReinsError(
      'storage',
      `The checkpoints in ${folder} are from a newer Reins. Update Reins to use them.`,
    );
  }
  if (!(format >= 1)) {
    throw new ReinsError(
      'storage',
      `${formatFile(folder)} is damaged. Delete its folder to start this project's checkpoints afresh.`,
    );
  }
  return format;
}

export function writeFormat(folder: string): void {
  mkdirSync(folder, { recursive: true });
  writePrivateFile(formatFile(folder), `${FORMAT}\n`);
}
