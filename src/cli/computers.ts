import { randomBytes } from 'node:crypto';
/** The computers that this command line has joined, and its way to them. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Dial } from '../client/connection.ts';
import type { Computer } from '../client/remote.ts';
import { reinsHome } from '../daemon/home.ts';
import { readJson } from '../engines/files.ts';
import { makePrivateFolder, writePrivateFile } from '../platform/private-files.ts';
import { messageOf, ReinsError } from '../protocol/errors.ts';
import { meetDaemon } from './versions.ts';

const PATIENCE_MS = 30_000;

const fileOf = (name: string): string =>
  join(reinsHome(), 'computers', `${Buffer.from(name).toString('hex')}.json`);

const read = (name: string): Computer | undefined => readJson<Computer>(fileOf(name));

export async function joinComputer(link: string, name: string): Promise<Computer> {
  const { leave, pair } = await import('../client/remote.ts');
  const seedFile = join(reinsHome(), 'computers', 'seed');
  makePrivateFolder(dirname(seedFile));
  if (!existsSync(seedFile)) writePrivateFile(seedFile, randomBytes(32).toString('base64url'));
  const [earlier, computer] = [read(name), await pair(link, name, readFileSync(seedFile, 'utf8'))];
  writePrivateFile(fileOf(name), JSON.stringify(computer));
  if (earlier && earlier.deviceId !== computer.deviceId) await leave(earlier);
  return computer;
}

/** Unlike the app, a command gives up: at once on a computer that is offline, or after a while. */
export function dialJoined(name: string): Dial {
  let failingSince: number | undefined;
  let hasConnected = false;
  const meet = meetDaemon(name);
  return async (on) => {
    const computer = read(name);
    if (!computer)
      throw new ReinsError(
        'not-found',
        `Nothing was joined as "${name}". Use \`reins join LINK --name NAME\`.`,
      );
    const { absences, dialComputer } = await import('../client/remote.ts');

    const offline = Promise.withResolvers<never>();
    const waiting = (reason: string): void => {
      if (reason === absences.offline) offline.reject(new ReinsError('offline', reason));
    };
    try {
      const link = await Promise.race([
        dialComputer(computer, meet)({ ...on, waiting }),
        offline.promise,
      ]);
      [failingSince, hasConnected] = [undefined, true];
      return link;
    } catch (error) {
      failingSince ??= Date.now();
      if (messageOf(error) === absences.stranger)
        throw new ReinsError('forbidden', absences.stranger);
      const patience = hasConnected ? PATIENCE_MS : PATIENCE_MS / 3;
      throw Date.now() - failingSince > patience
        ? new ReinsError('offline', messageOf(error))
        : error;
    }
  };
}
