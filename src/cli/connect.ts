import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  Connection,
  dialSocket,
  type Dial,
  type Link,
  type LinkListener,
} from '../client/connection.ts';
import { withHello } from '../client/hello.ts';
import { BUILD_WITHOUT_HELLO, compareBuilds, THIS_BUILD } from '../client/versions.ts';
import { preparingSince, readAddress, reinsHome, secretFor } from '../daemon/home.ts';
import { reinsCommand } from '../platform/launcher-script.ts';
import { makePrivateFolder } from '../platform/private-files.ts';
import { withoutMark } from '../platform/processes.ts';
import { messageOf, ReinsError, type ErrorCode } from '../protocol/errors.ts';
import { dialJoined } from './computers.ts';
import { output } from './output.ts';
import { meetDaemon } from './versions.ts';

const PATIENCE_MS = 30_000;
const ANSWER_MS = 5000;
const PAUSE_MS = 100;
const PREPARING_PAUSE_MS = 500;
const EXPLAIN_AFTER_MS = 10_000;

/** What a daemon that was started in the background tells its starter. */
export type StartReport = { started: boolean } | { error: { code: ErrorCode; message: string } };

let connection: Connection | undefined;

/** With `--on`, the name under which another computer was joined. */
export const target: { on?: string } = {};

/** The connection of this command, to a daemon that is started if need be. */
export function daemon(): Connection {
  connection ??= new Connection(
    target.on === undefined
      ? withHello(dialLocal(reinsHome()), meetDaemon())
      : dialJoined(target.on),
  );
  return connection;
}

/** Only this computer's paths can be relative. */
export function folderOf(typed: string): string {
  return target.on === undefined ? resolve(typed) : typed;
}

export function disconnect(): void {
  connection?.close();
}

/** A link to the daemon, if one is running. */
export async function reach(
  home: string,
  on: Pick<LinkListener, 'frame' | 'closed'>,
): Promise<Link | undefined> {
  const address = readAddress(home);
  if (!address) return undefined;
  const dialled = dialSocket(
    `http://127.0.0.1:${address.port}`,
    secretFor(home, address),
  )(on).catch(() => undefined);
  const link = await Promise.race([dialled, sleep(ANSWER_MS, undefined, { ref: false })]);
  // One that opens too late would keep this command from ever ending.
  if (!link) void dialled.then((late) => late?.close());
  return link;
}

/** A connection to the running daemon, whichever build it is. It neither starts nor replaces one. */
export function runningDaemon(home: string): Connection {
  return new Connection(
    async (on) =>
      (await reach(home, on)) ?? Promise.reject(new ReinsError('offline', 'The daemon has quit.')),
  );
}

function dialLocal(home: string): Dial {
  let hasConnected = false;
  return async (on) => {
    // A daemon that crashed is started again. One that was told to quit stays so.
    if (hasConnected && !readAddress(home)) throw new ReinsError('offline', 'The daemon has quit.');
    using _notice = explainLongWait(home);
    const link = await reachOrStart(home, on);
    hasConnected = true;
    return link;
  };
}

/** An upgrade or a repair can take minutes, and that time does not count against the daemon. */
async function reachOrStart(home: string, on: LinkListener): Promise<Link> {
  let deadline = Date.now() + PATIENCE_MS;
  let hasStartedOne = false;
  for (;;) {
    const isPreparing = preparingSince(home) !== undefined;
    if (!(await givesWay(home))) {
      const link = await reach(home, on);
      if (link) return link;
      // This fails if another process has the lock, such as a daemon that is starting or ending.
      if ((await startInBackground(home)) && !hasStartedOne) {
        hasStartedOne = true;
        deadline = Date.now() + PATIENCE_MS;
        continue;
      }
    }
    if (isPreparing) deadline = Date.now() + PATIENCE_MS;
    else if (Date.now() > deadline) break;
    await sleep(isPreparing ? PREPARING_PAUSE_MS : PAUSE_MS);
  }
  throw new ReinsError('offline', `The daemon does not answer. See ${join(home, 'daemon.log')}.`);
}

function explainLongWait(home: string): Disposable {
  const timer = setInterval(() => {
    if (Date.now() - (preparingSince(home) ?? Infinity) < EXPLAIN_AFTER_MS) return;
    output.warn('Reins is upgrading or repairing its data. That can take a few minutes.');
    clearInterval(timer);
  }, PREPARING_PAUSE_MS);
  return timer;
}

/** Asks an older daemon to make way for this Reins, and says whether it is doing so now. */
async function givesWay(home: string): Promise<boolean> {
  const address = readAddress(home);
  const mismatch =
    address && compareBuilds(THIS_BUILD, address.build ?? BUILD_WITHOUT_HELLO, 'programId');
  if (mismatch?.older !== 'daemon') return false;
  const older = runningDaemon(home);
  const outcome = await older
    .call('daemon.replace', { command: reinsCommand('status') })
    .catch(() => undefined);
  older.close();
  return outcome?.now === true;
}

async function startInBackground(home: string): Promise<boolean> {
  prepareHome(home);
  const log = openSync(join(home, 'daemon.log'), 'a', 0o600);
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

export function prepareHome(home: string): void {
  try {
    makePrivateFolder(home);
  } catch (error) {
    const advice = 'Set REINS_HOME to a folder of your own.';
    throw new ReinsError(
      'storage',
      `Reins cannot use ${home} as its home: ${messageOf(error)}. ${advice}`,
    );
  }
}
