import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, dialSocket, type Dial, type Link } from '../client/connection.ts';
import { readAddress, reinsHome } from '../daemon/home.ts';
import { makePrivateFolder } from '../platform/private-files.ts';
import { withoutMark } from '../platform/processes.ts';
import { ReinsError, type ErrorCode } from '../protocol/errors.ts';

const PATIENCE_MS = 30_000;
const ANSWER_MS = 5000;
const PAUSE_MS = 100;

/** What a daemon that was started in the background tells its starter. */
export type StartReport = { started: boolean } | { error: { code: ErrorCode; message: string } };

let connection: Connection | undefined;

/** The connection of this command, to a daemon that is started if need be. */
export function daemon(): Connection {
  connection ??= new Connection(dialLocal(reinsHome()));
  return connection;
}

export function disconnect(): void {
  connection?.close();
}

/** A link to the daemon, if one is running. */
export async function reach(home: string, on: Parameters<Dial>[0]): Promise<Link | undefined> {
  const address = readAddress(home);
  if (!address) return undefined;
  const dialled = dialSocket(`http://127.0.0.1:${address.port}`, address.secret)(on);
  return Promise.race([
    dialled.catch(() => undefined),
    sleep(ANSWER_MS, undefined, { ref: false }),
  ]);
}

function dialLocal(home: string): Dial {
  let hasConnected = false;
  return async (on) => {
    // A daemon that crashed is started again. One that was told to quit stays so.
    if (hasConnected && !readAddress(home)) throw new ReinsError('offline', 'The daemon has quit.');
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
      const link = await reach(home, on);
      hasConnected ||= link !== undefined;
      if (link) return link;
      // If another daemon has the lock, it is just starting or just ending.
      if (!(await startInBackground(home))) await sleep(PAUSE_MS);
    }
    throw new ReinsError('offline', `The daemon does not answer. See ${join(home, 'daemon.log')}.`);
  };
}

async function startInBackground(home: string): Promise<boolean> {
  const log = openLog(home);
  const child = spawn(process.execPath, [process.argv[1] ?? '', 'serve'], {
    cwd: homedir(),
    env: { ...withoutMark(process.env), REINS_HOME: home },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  const report = await new Promise<StartReport>((resolve) => {
    child.once('message', (message) => resolve(message as StartReport));
    for (const event of ['disconnect', 'error'])
      child.once(event, () => resolve({ started: false }));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if ('error' in report) throw new ReinsError(report.error.code, report.error.message);
  return report.started;
}

function openLog(home: string): number {
  try {
    makePrivateFolder(home);
    return openSync(join(home, 'daemon.log'), 'a', 0o600);
  } catch (error) {
    throw new ReinsError('storage', `Reins cannot use ${home} as its home: ${String(error)}`);
  }
}
