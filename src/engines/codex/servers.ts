import type { Credentials, EngineContext } from '../engine.ts';
import { AppServer } from './app-server.ts';
import { limitsOf, profileFor } from './profile.ts';

const OWN = 'codex';

/** One long-lived app-server for each account, started on first use and after a crash. */
export class Servers {
  readonly #context: EngineContext;
  readonly #binary: () => string;
  readonly #byAccount = new Map<string, Promise<AppServer>>();
  readonly #alive = new Set<AppServer>();

  constructor(context: EngineContext, binary: () => string) {
    this.#context = context;
    this.#binary = binary;
  }

  holds(threadId: string): boolean {
    return this.#alive.values().some((server) => server.holds(threadId));
  }

  of(account?: Credentials): Promise<AppServer> {
    const accountId = account?.accountId ?? OWN;
    const server =
      this.#byAccount.get(accountId) ??
      this.#start(accountId, account).catch((error: unknown) => {
        this.#byAccount.delete(accountId);
        throw error;
      });
    this.#byAccount.set(accountId, server);
    return server;
  }

  /** By default, all. */
  async close(accountIds = [...this.#byAccount.keys()]): Promise<void> {
    await Promise.allSettled(
      accountIds.map(async (accountId) => (await this.#byAccount.get(accountId))?.close()),
    );
  }

  async #start(accountId: string, account: Credentials | undefined): Promise<AppServer> {
    const context = this.#context;
    const own = await context.environment();
    const { env, settings } = account ? profileFor(account, own) : { env: own, settings: [] };
    const server = new AppServer(this.#binary(), context.owner, env, settings);
    await server.initialize();
    this.#alive.add(server);
    server.onDeath(() => [this.#alive.delete(server), this.#byAccount.delete(accountId)]);
    server.onAccountNews = ({ method, params }) => {
      if (method === 'account/rateLimits/updated')
        context.reportLimits(accountId, limitsOf(params.rateLimits));
      if (method === 'account/login/completed' && params.loginId) context.reportSignIn(accountId);
    };
    if (account?.key)
      await server.request('account/login/start', { type: 'apiKey', apiKey: account.key });
    return server;
  }
}
