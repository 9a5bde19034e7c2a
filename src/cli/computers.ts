/** The computers that this command line has joined, and its way to them. */
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Dial } from '../client/connection.ts';
import type { Computer } from '../client/remote.ts';
import { reinsHome } from '../daemon/home.ts';
import { Secrets } from '../daemon/secrets/secrets.ts';
import { namesIn } from '../engines/files.ts';
import { makePrivateFolder } from '../platform/private-files.ts';
import { messageOf, ReinsError } from '../protocol/errors.ts';
import { meetDaemon } from './versions.ts';

const PATIENCE_MS = 30_000;
/** This device's keys for each computer are derived from it. */
const SEED = 'device-seed';

/** In hexadecimal, since a name can hold characters that a file's name cannot. */
const secretName = (name: string): string => `computer ${Buffer.from(name).toString('hex')}`;

/** Moves what Reins 0.1 kept in plain files. Each is removed only once it has been saved again. */
export function moveComputerKeys(home: string): Secrets {
  const secrets = new Secrets(home);
  const folder = join(home, 'computers');
  for (const file of namesIn(folder)) {
    const text = readFileSync(join(folder, file), 'utf8');
    if (file === 'seed') secrets.write(SEED, text);
    if (file.endsWith('.json')) secrets.write(`computer ${basename(file, '.json')}`, text);
  }
  rmSync(folder, { recursive: true, force: true });
  return secrets;
}

const parse = (json: string | undefined): Computer | undefined =>
  json === undefined ? undefined : (JSON.parse(json) as Computer);

export async function joinComputer(link: string, name: string): Promise<Computer> {
  const { leave, pair } = await import('../client/remote.ts');
  makePrivateFolder(reinsHome());
  const secrets = moveComputerKeys(reinsHome());
  const earlier = parse(await secrets.readUnlessLost(secretName(name)));
  let seed = await secrets.readUnlessLost(SEED);
  if (seed === undefined) {
    seed = randomBytes(32).toString('base64url');
    secrets.write(SEED, seed);
  }
  const computer = await pair(link, name, seed);
  secrets.write(secretName(name), JSON.stringify(computer));
  if (earlier && earlier.deviceId !== computer.deviceId) await leave(earlier);
  return computer;
}

/** Unlike the app, a command gives up: at once on a computer that is offline, or after a while. */
export function dialJoined(name: string): Dial {
  let failingSince: number | undefined;
  let hasConnected = false;
  const meet = meetDaemon(name);
  const secrets = moveComputerKeys(reinsHome());
  return async (on) => {
    const computer = parse(await secrets.readUnlessLost(secretName(name)));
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
