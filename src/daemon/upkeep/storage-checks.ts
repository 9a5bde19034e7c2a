import { statfsSync } from 'node:fs';
import type { Check } from '../../protocol/accounts.ts';
import { messageOf } from '../../protocol/errors.ts';
import { backupsFolder, listBackups } from '../store/backups.ts';
import type { Schema } from '../store/migrate.ts';
import { findFault } from '../store/open.ts';
import { appdataSchema, timelineSchema } from '../store/schemas.ts';

const LEAST_FREE_BYTES = 500e6;

/** What `reins doctor` says of the disk, the databases and their backups. */
export async function checkStorage(home: string): Promise<Check[]> {
  return [
    checkRoom(home),
    ...(await Promise.all([appdataSchema, timelineSchema].map((one) => checkDatabase(home, one)))),
    checkBackups(home),
  ];
}

function checkRoom(home: string): Check {
  const { bavail, bsize } = statfsSync(home);
  const free = bavail * bsize;
  return free < LEAST_FREE_BYTES
    ? { name: 'Storage', state: 'bad', message: 'The disk is nearly full. Free some room.' }
    : {
        name: 'Storage',
        state: 'good',
        message: `${home}, with ${Math.round(free / 1e9)} GB free.`,
      };
}

async function checkDatabase(home: string, schema: Schema): Promise<Check> {
  const name = `${schema.name}.db`;
  try {
    const damage = await findFault(home, schema);
    return damage
      ? { name, state: 'bad', message: `It is damaged (${damage}). Run \`reins repair\`.` }
      : { name, state: 'good', message: 'No damage found.' };
  } catch (error) {
    return { name, state: 'bad', message: messageOf(error) };
  }
}

function checkBackups(home: string): Check {
  const [newest] = listBackups(home, appdataSchema);
  if (!newest)
    return { name: 'Backups', state: 'unused', message: 'None yet. `reins backup` makes one.' };
  const time = new Date(newest.madeAt).toLocaleString();
  return { name: 'Backups', state: 'good', message: `In ${backupsFolder(home)}, last at ${time}.` };
}
