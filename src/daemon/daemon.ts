import { join } from 'node:path';
import { THIS_BUILD } from '../client/versions.ts';
import { log, logFailure, startLog } from '../platform/log.ts';
import { collectOften, keepHeapSmall } from '../platform/memory.ts';
import { makePrivateFolder } from '../platform/private-files.ts';
import { accountHandlers } from './accounts/handlers.ts';
import { openCore } from './core.ts';
import { Devices } from './devices/devices.ts';
import { SignIn } from './devices/sign-in.ts';
import { startHistory } from './history/service.ts';
import { keepAddress, markPreparing, removeAddress } from './home.ts';
import { Notifier } from './notifications/notifier.ts';
import { Outbox } from './outbox/outbox.ts';
import { remoteHandlers } from './remote/handlers.ts';
import { Remote, type HostRelay } from './remote/remote.ts';
import { handlers } from './rpc/handlers.ts';
import { Peers } from './rpc/peers.ts';
import { listen } from './rpc/port.ts';
import { Router } from './rpc/router.ts';
import { serveSockets } from './rpc/sockets.ts';
import { serveWeb } from './rpc/web.ts';
import { Secrets } from './secrets/secrets.ts';
import type { Database } from './store/database.ts';
import { takeInstanceLock } from './store/instance-lock.ts';
import { closeDatabase, hasVanished, openDatabase } from './store/open.ts';
import { appdataSchema, timelineSchema } from './store/schemas.ts';
import { setting } from './store/settings.ts';
import { StorageError } from './store/storage-error.ts';
import { Succession } from './succession.ts';
import { Catalogue } from './tools/catalogue.ts';
import { startTools } from './tools/service.ts';
import { Upkeep } from './upkeep/upkeep.ts';
import { workspaceHandlers } from './workspace/handlers.ts';
import { Terminals } from './workspace/terminals.ts';

// An `import` would also load its WebSocket client, which takes a seventh of the time to start.
const { createServer } = process.getBuiltinModule('node:http');

export interface Daemon {
  /** An address that signs one browser in. */
  link(): string;
  quit(): void;
  /** Resolves once it has quit, with every run ended and everything stored. */
  ended: Promise<void>;
}

/** Starts the daemon of a home, or gives nothing if that home already has one. */
export async function startDaemon(
  home: string,
  { askedPort, hostRelay }: { askedPort?: number; hostRelay: HostRelay },
): Promise<Daemon | undefined> {
  keepHeapSmall();
  collectOften();
  makePrivateFolder(home);
  const lock = takeInstanceLock(home);
  if (!lock) return undefined;
  // In the background, standard error is that file already.
  startLog(join(home, 'daemon.log'), { echo: !process.send });
  logUnhandledErrors();

  const { appdata, timeline } = await openDatabases(home);
  const secrets = new Secrets(home);
  const server = createServer();
  const port = await listen(server, setting(appdata, 'port'), askedPort);

  const devices = new Devices(appdata, secrets);
  const isShared = (sessionId: string): boolean =>
    devices.all().some((device) => device.sessionId === sessionId);
  const catalogue = new Catalogue(appdata, isShared);
  const core = openCore(home, { appdata, timeline, secrets }, catalogue);
  const { sessions, stores } = core;
  const { accounts } = stores;

  const peers = new Peers(sessions);
  const upkeep = new Upkeep(home, { appdata, timeline }, (warning) => peers.announce(warning));
  const history = startHistory(sessions, stores, peers);
  const inside = { devices, peers, router: () => router };
  const remote = new Remote(setting(appdata, 'remote'), secrets, inside, hostRelay);
  const notifier = new Notifier(sessions, peers, (notification) => remote.push(notification));
  sessions.onDelete(() => void remote.gateway?.update());
  accounts.news.subscribe(() =>
    peers.tell('own', { method: 'accounts.changed', params: accounts.news.get() }),
  );

  const terminals = new Terminals(core.owner);
  const signIn = new SignIn(home, appdata);
  const quitting = Promise.withResolvers<void>();
  function link(cwd?: string): string {
    const fragment = new URLSearchParams({ ticket: signIn.newTicket(), ...(cwd && { cwd }) });
    return `http://127.0.0.1:${port}/#${fragment.toString()}`;
  }
  const status = () => ({ pid: process.pid, version: THIS_BUILD.version, port });
  const quit = (): void => quitting.resolve();
  const succession = new Succession(() => sessions.isIdle && !terminals.isBusy, quit);

  const router: Router = new Router(
    {
      ...handlers(core, { notifier, succession, upkeep, status, link, quit }),
      ...history.handlers,
      ...workspaceHandlers(core, terminals),
      ...accountHandlers(core, remote, upkeep),
      ...startTools(catalogue, core, {
        peers,
        port,
        isShared,
        search: history.search,
        notify: (notification) => notifier.notify(notification),
        appOrigin: () => remote.status().app,
      }),
      ...remoteHandlers(remote, inside, sessions),
    },
    {
      sessionOfMessage: (queueId) => Outbox.sessionOf(appdata, queueId),
      approval: (approvalId) => sessions.approvals.find(approvalId)?.approval,
    },
    appdata,
    (sessionId) => sessions.hold(sessionId),
  );

  server.on('request', serveWeb(signIn));
  server.on('upgrade', serveSockets(signIn, router, peers));
  const address = { ...status(), build: THIS_BUILD, secret: signIn.commandLineSecret };
  const addressCheck = keepAddress(home, address, () => lock.isHeld());
  void secrets.moveKeys();
  remote.resume();
  core.recover();
  setImmediate(() => log.info('The daemon has started', status()));
  lock.onLost(() => {
    log.warn('The home folder has been deleted or moved, so the daemon ends');
    quit();
  });

  const ended = quitting.promise.then(async () => {
    addressCheck[Symbol.dispose]();
    // With the address left, commands that are waiting take this for a restart.
    if (!succession.isUnderWay && lock.isHeld()) removeAddress(home);
    server.close();
    history.close();
    notifier.close();
    terminals.close();
    secrets.close();
    await remote.close();
    await sessions.close();
    await upkeep.close();
    // A home that has been deleted or moved may be another daemon's by now.
    if (lock.isHeld()) {
      closeDatabase(home, timelineSchema, timeline);
      closeDatabase(home, appdataSchema, appdata);
    }
    lock[Symbol.dispose]();
    succession.startSuccessor();
  });
  return { link, quit, ended };
}

async function openDatabases(home: string): Promise<Record<'appdata' | 'timeline', Database>> {
  using _mark = markPreparing(home);
  // With the file gone, a repair has nothing to lose, so it does not wait to be asked for.
  if (hasVanished(home, timelineSchema))
    await (await import('./repair/repair.ts')).repair(home, [timelineSchema]);
  return {
    appdata: await openDatabase(home, appdataSchema),
    timeline: await openDatabase(home, timelineSchema),
  };
}

function logUnhandledErrors(): void {
  process.on('unhandledRejection', logFailure('Work in the background failed'));
  process.on('uncaughtException', (error) => {
    log.error('An error was not handled', { error });
    // A failed write has been rolled back. After anything else, nobody knows how things stand.
    if (!(error instanceof StorageError)) process.exit(1);
  });
}
