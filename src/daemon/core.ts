import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { createEngines } from '../engines/engines.ts';
import { loginEnvironment } from '../platform/login-environment.ts';
import { endOwnedBy } from '../platform/processes.ts';
import { Accounts } from './accounts/accounts.ts';
import { Checkpoints } from './checkpoints/checkpoints.ts';
import { Keeper } from './history/keeper.ts';
import type { Secrets } from './secrets/secrets.ts';
import type { Stores } from './sessions/conversation.ts';
import { SessionRecords } from './sessions/records.ts';
import { Sessions } from './sessions/sessions.ts';
import type { Database } from './store/database.ts';
import type { Catalogue } from './tools/catalogue.ts';
import { SetUps } from './workspace/set-ups.ts';
import type { Workspace } from './workspace/workspace.ts';

/** The stores, the engines and the sessions: the part of the daemon that knows of no client. */
export interface Core extends Workspace {
  /** Takes up the sessions that a crash cut short. */
  recover(): void;
}

export function openCore(
  home: string,
  { appdata, timeline, secrets }: { appdata: Database; timeline: Database; secrets: Secrets },
  catalogue: Catalogue,
): Core {
  const reinsHome = realpathSync.native(home);
  const dataFolder = `${reinsHome}-data`;
  const owner = hash('sha256', reinsHome).slice(0, 16);

  const records = new SessionRecords(appdata);
  const unsettled = records.unsettled();
  const leftoversEnded = unsettled.length > 0 ? endOwnedBy(owner) : Promise.resolve();
  // No engine starts without it, so none is mistaken for a leftover.
  const environment = leftoversEnded.then(loginEnvironment);

  const accounts = new Accounts(appdata, secrets, dataFolder);
  const engines = createEngines((engine) => ({
    owner,
    reinsHome,
    environment: () => environment,
    accountFolders: (ofEngine) => accounts.signInFolders(ofEngine),
    hasKeysOutsideKeychain: () => secrets.namesOutsideKeychain().length > 0,
    reportLimits: (accountId, limits) => accounts.report(accountId, limits),
    reportSignIn: (signedIn) => accounts.news.set({ signedIn }),
    key: {
      read: () => secrets.read(`${engine}-key`),
      write: (key) => secrets.write(`${engine}-key`, key),
      remove: () => secrets.remove(`${engine}-key`),
    },
  }));
  const stores: Stores = {
    appdata,
    timeline,
    records,
    keeper: new Keeper(reinsHome),
    checkpoints: new Checkpoints(appdata, dataFolder, {
      reinsHome,
      environment,
      privatePaths: (env) => [
        reinsHome,
        dataFolder,
        ...engines.flatMap((one) => one.ownPaths(env)),
      ],
    }),
    dataFolder,
    accounts,
    toolsFor: (project) => catalogue.specs(project),
    setUps: new SetUps(appdata, owner, environment),
    forking: new Set(),
  };
  const sessions = new Sessions(engines, stores, leftoversEnded, (use, caller) =>
    catalogue.run(use, caller),
  );

  function recover(): void {
    for (const sessionId of unsettled) sessions.get(sessionId).runner.wake();
    stores.checkpoints.keepTidy();
  }
  return { sessions, stores, secrets, reinsHome, owner, environment, recover };
}
