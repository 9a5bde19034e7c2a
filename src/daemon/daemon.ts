import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';

import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { createEngines } from '../engines/engines.ts';
import { loginEnvironment } from '../platform/login-environment.ts';
import { keepHeapSmall } from '../platform/memory.ts';
import { makePrivateFile, makePrivateFolder } from '../platform/private-files.ts';
import { endOwnedBy } from '../platform/processes.ts';
import { Succession } from './succession.ts';
import { Accounts } from './accounts/accounts.ts';
import { accountHandlers } from './accounts/handlers.ts';
import { Catalogue } from './tools/catalogue.ts';
import { startTools } from './tools/service.ts';
import { Checkpoints } from './checkpoints/checkpoints.ts';
import { workspaceHandlers } from './workspace/handlers.ts';
import { Terminals } from './workspace/terminals.ts';
import { Devices } from './devices/devices.ts';
import { Notifier } from './notifications/notifier.ts';
import { Outbox } from './outbox/outbox.ts';
import { remoteHandlers } from './remote/handlers.ts';
import { Remote, type HostRelay } from './remote/remote.ts';
import { Peers } from './rpc/peers.ts';
import { SignIn } from './devices/sign-in.ts';
import { Keeper } from './history/keeper.ts';
import { startHistory } from './history/service.ts';
import { removeAddress, writeAddress } from './home.ts';
import { handlers } from './rpc/handlers.ts';
import { listen } from './rpc/port.ts';
import { Router } from './rpc/router.ts';
import { serveSockets } from './rpc/sockets.ts';
import { serveWeb } from './rpc/web.ts';
import { SessionRecords } from './sessions/records.ts';
import { Sessions } from './sessions/sessions.ts';
import { Database } from './store/database.ts';
import { takeInstanceLock } from './store/instance-lock.ts';
import { appdataSchema, timelineSchema } from './store/schemas.ts';
import { setting } from './store/settings.ts';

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
  makePrivateFolder(home);
  const lock = takeInstanceLock(home);
  if (!lock) return undefined;

  const appdata = new Database(makePrivateFile(join(home, 'appdata.db')), appdataSchema);
  const timeline = new Database(makePrivateFile(join(home, 'timeline.db')), timelineSchema);
  const records = new SessionRecords(appdata);
  const server = createServer();
  const port = await listen(server, setting(appdata, 'port'), askedPort);

  const reinsHome = realpathSync.native(home);
  const owner = hash('sha256', reinsHome).slice(0, 16);
  const unsettled = records.unsettled();
  const leftoversEnded = unsettled.length > 0 ? endOwnedBy(owner) : Promise.resolve();
  // No engine starts without it, so none is mistaken for a leftover.
  const environment = leftoversEnded.then(loginEnvironment);
  const dataFolder = `${reinsHome}-data`;
  const accounts = new Accounts(appdata, dataFolder);
  const devices = new Devices(appdata);
  const isShared = (sessionId: string): boolean =>
    devices.all().some((device) => device.sessionId === sessionId);
  const catalogue = new Catalogue(appdata, isShared);
  const engines = createEngines((engine) => ({
    owner,
    reinsHome,
    environment: () => environment,
    accountFolders: () => accounts.signInFolders(engine),
    reportLimits: (accountId, limits) => accounts.report(accountId, limits),
    reportSignIn: (signedIn) => accounts.news.set({ signedIn }),
    key: setting(appdata, `${engine}-key`),
  }));
  const stores = {
    appdata,
    timeline,
    records,
    keeper: new Keeper(reinsHome),
    checkpoints: new Checkpoints(appdata, reinsHome, environment),
    dataFolder,
    accounts,
    toolsFor: (project: string) => catalogue.specs(project),
    forking: new Set<Promise<unknown>>(),
  };
  const sessions = new Sessions(engines, stores, leftoversEnded, (use, caller) =>
    catalogue.run(use, caller),
  );
  const peers = new Peers(sessions);
  const history = startHistory(sessions, stores, peers);
  const inside = { devices, peers, router: () => router };
  const remote = new Remote(setting(appdata, 'remote'), inside, hostRelay);
  const notifier = new Notifier(sessions, peers, (notification) => remote.push(notification));
  sessions.onDelete(() => void remote.gateway?.update());

  accounts.news.subscribe(() =>
    peers.tell('own', { method: 'accounts.changed', params: accounts.news.get() }),
  );
  const workspace = { sessions, stores, reinsHome, owner, environment };
  const terminals = new Terminals();
  const signIn = new SignIn(appdata);
  const quitting = Promise.withResolvers<void>();
  function link(cwd?: string): string {
    const fragment = new URLSearchParams({ ticket: signIn.newTicket(), ...(cwd && { cwd }) });
    return `http://127.0.0.1:${port}/#${fragment.toString()}`;
  }
  const status = () => ({ pid: process.pid, version: manifest.version, port });
  const quit = (): void => quitting.resolve();
  const succession = new Succession(() => sessions.isIdle && !terminals.isBusy, quit);
  const router: Router = new Router(
    {
      ...handlers({
        appdata,
        timeline,
        sessions,
        notifier,
        accounts,
        status,
        link,
        quit,
        succession,
      }),
      ...history.handlers,
      ...workspaceHandlers(workspace, terminals),
      ...accountHandlers(workspace, remote),
      ...startTools(catalogue, workspace, {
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
  );
  server.on('request', serveWeb(signIn));
  server.on('upgrade', serveSockets(signIn, router, peers));
  writeAddress(home, {
    pid: process.pid,
    port,
    version: manifest.version,
    secret: signIn.commandLineSecret,
  });
  remote.resume();
  for (const sessionId of unsettled) sessions.get(sessionId).runner.wake();

  const ended = quitting.promise.then(async () => {
    // With the address left, commands that are waiting take this for a restart.
    if (!succession.isUnderWay) removeAddress(home);
    server.close();
    history.close();
    notifier.close();
    terminals.close();
    await remote.close();
    await sessions.close();
    for (const store of [timeline, appdata, lock]) store.close();
    succession.startSuccessor();
  });
  return { link, quit, ended };
}
