import type { Credentials, EngineContext } from '../engine.ts';
import { AppServer } from './app-server.ts';
import { hasSavedSignIn, KEY_IN_MEMORY, limitsOf, profileFor } from './profile.ts';
import type { Secrecy } from './secrecy.ts';

const OWN = 'codex';

/** One long-lived app-server for each account, started on first use and after a crash. */
export class Servers {
  readonly #context: EngineContext;
  readonly #binary: () => string;
  readonly #secrecy: Secrecy;
  readonly #byAccount = new Map<string, Promise<AppServer>>();
  readonly #alive = new Set<AppServer>();

  constructor(context: EngineContext, binary: () => string, secrecy: Secrecy) {
    this.#context = context;
    this.#binary = binary;
    this.#secrecy = secrecy;
  }

  holds(threadId: string): boolean {
    return this.#alive.values().some((server) => server.holds(threadId));
  }

  of(account?: Credentials): Promise<AppServer> {
    const accountId = account?.accountId ?? OWN;
    const running = this.#byAccount.get(accountId);
    if (running) return running;
    const starting = this.#start(accountId, account);
    const forget = (): void => {
      if (this.#byAccount.get(accountId) === starting) this.#byAccount.delete(accountId);
    };
    starting.then((server) => server.onDeath(forget), forget);
    this.#byAccount.set(accountId, starting);
    return starting;
  }

  /** Has the own account's next thread start in a new server. The old one ends with its threads. */
  async replaceOwn(): Promise<void> {
    const starting = this.#byAccount.get(OWN);
    this.#byAccount.delete(OWN);
    const server = await starting?.catch(() => undefined);
    await server?.retire();
  }

  async close(accountId: string): Promise<void> {
    const server = await this.#byAccount.get(accountId)?.catch(() => undefined);
    await server?.close();
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled(this.#byAccount.values());
    await Promise.allSettled([...this.#alive].map((server) => server.close()));
  }

  async #start(accountId: string, account: Credentials | undefined): Promise<AppServer> {
    const context = this.#context;
    const own = this.#secrecy.serverEnvironment(await context.environment());
    const apiKey = await (account ? account.readKey() : this.#ownKey(own));
    const { env, settings } = account
      ? profileFor(account, apiKey !== undefined, own)
      : { env: own, settings: apiKey ? [KEY_IN_MEMORY] : [] };
    const server = new AppServer(this.#binary(), context.owner, env, settings);
    await server.initialize();
    this.#alive.add(server);
    server.onDeath(() => this.#alive.delete(server));
    server.onAccountNews = ({ method, params }) => {
      if (method === 'account/rateLimits/updated')
        context.reportLimits(accountId, limitsOf(params.rateLimits));
      if (method === 'account/login/completed' && params.loginId) context.reportSignIn(accountId);
    };
    if (apiKey) await server.request('account/login/start', { type: 'apiKey', apiKey });
    return server;
  }

  /** A sign-in that the person has made since takes the place of the key that they gave Reins. */
  async #ownKey(env: NodeJS.ProcessEnv): Promise<string | undefined> {
    return hasSavedSignIn(env) ? undefined : this.#context.key.read();
  }
}
