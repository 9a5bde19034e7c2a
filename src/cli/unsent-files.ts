import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { UnsentMessage, UnsentStorage } from '../client/unsent.ts';
import { reinsHome } from '../daemon/home.ts';
import { makePrivateFolder, writePrivateFile } from '../platform/private-files.ts';
import { target } from './connect.ts';

/** The command line's own copy of each message, until its receipt. */
export function unsentFiles(): UnsentStorage {
  const folder = join(
    reinsHome(),
    target.on === undefined ? 'unsent' : `unsent-${Buffer.from(target.on).toString('hex')}`,
  );
  const fileOf = (operationId: string): string => join(folder, `${operationId}.json`);
  return {
    async load() {
      makePrivateFolder(folder);
      const names = (await readdir(folder)).filter((name) => name.endsWith('.json'));
      const texts = await Promise.all(names.map((name) => readFile(join(folder, name), 'utf8')));
      return texts
        .map((text) => JSON.parse(text) as UnsentMessage)
        .toSorted((a, b) => a.sequence - b.sequence);
    },
    async put(unsent) {
      makePrivateFolder(folder);
      // Each command is a client of its own, so only the time can order their messages.
      const copy = { ...unsent, sequence: Date.now() };
      writePrivateFile(fileOf(unsent.message.operationId), JSON.stringify(copy));
    },
    remove: (operationId) => rm(fileOf(operationId), { force: true }),
  };
}
