import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, sep } from 'node:path';
import { limitsAt } from '../../client/limits.ts';
import { Store } from '../../client/store.ts';
import type { Credentials, Engine } from '../../engines/engine.ts';
import { makePrivateFolder } from '../../platform/private-files.ts';
import type { Account, Limit } from '../../protocol/accounts.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Database } from '../store/database.ts';
import { setting } from '../store/settings.ts';
import { realFolder } from '../workspace/paths.ts';

type Stored = Omit<Credentials, 'readKey'> & Pick<Account, 'engine' | 'name'>;

const keyName = (accountId: string): string => `account ${accountId}`;

/**
 * The accounts that were added, and the limits of all. An engine's own account has the engine's
 * name for its id.
 */
export class Accounts {
  /** Is set on every change. */
  readonly news = new Store<{ signedIn?: string }>({});
  readonly #db: Database;
  readonly #secrets: Secrets;
  readonly #dataFolder: string;

  constructor(appdata: Database, secrets: Secrets, dataFolder: string) {
    this.#db = appdata;
    this.#secrets = secrets;
    this.#dataFolder = dataFolder;
  }

  list(engine: string): Account[] {
    const added = this.#of(engine).map(({ accountId, name, kind, baseUrl, model }) => ({
      accountId,
      name,
      kind,
      baseUrl: baseUrl ?? undefined,
      model: model ?? undefined,
    }));
    const own = { accountId: engine, name: 'Own account', kind: 'sign-in' } as const;
    return [own, ...added].map((account) => ({
      ...account,
      engine,
      limits: this.#limits(account.accountId),
    }));
  }

  engineOf(accountId: string): string {
    return (
      this.#db.get<Stored>('SELECT engine FROM accounts WHERE accountId = ?', accountId)?.engine ??
      accountId
    );
  }

  /** Nothing for the engine's own. One that is gone is an error: another must never pay unasked. */
  credentials(engine: string, accountId = engine): Credentials | undefined {
    const found = this.#of(engine).find((account) => account.accountId === accountId);
    if (found) return { ...found, readKey: () => this.#readKey(found) };
    if (accountId === engine) return undefined;
    throw new ReinsError(
      'not-found',
      'That account was removed, or is of the other engine. Choose another; `reins accounts` lists them.',
    );
  }

  signInFolders(engine: string): string[] {
    return this.#of(engine).flatMap(({ kind, folder }) => (kind === 'sign-in' ? folder : []));
  }

  /** The account under which a terminal writes this transcript. */
  holding(engine: string, path = ''): string {
    return (
      this.#of(engine).find(({ folder }) => path.startsWith(folder + sep))?.accountId ?? engine
    );
  }

  preferred(engine: string, cwd: string): string {
    const chosen = setting(this.#db, `account ${engine} ${cwd}`).read();
    return this.#of(engine).find(({ accountId }) => accountId === chosen)?.accountId ?? engine;
  }

  prefer(accountId: string, cwd: string): void {
    setting(this.#db, `account ${this.engineOf(accountId)} ${cwd}`).write(accountId);
  }

  add(
    { info }: Engine,
    { kind, name, key, baseUrl, model, folder: given }: Params<'account.add'>,
  ): string {
    const refuse = (why: string): never => {
      throw new ReinsError('invalid-params', why);
    };
    if (kind === 'key' && !key) refuse('Give the API key.');
    if (kind === 'provider' && !(baseUrl && model))
      refuse('A provider needs a base URL and a model name.');
    if (kind !== 'provider' && (baseUrl ?? model ?? (kind === 'sign-in' && key)))
      refuse('Only a provider takes a base URL or a model, and a sign-in takes no key.');
    if (baseUrl && /^[^/]*\/\/[^/]*@|[?#]/.test(baseUrl))
      refuse('A base URL takes no password and no query. Give a secret as the key.');
    if (given && (kind !== 'sign-in' || info.signIn.place !== 'terminal'))
      refuse(`${info.label} takes no folder for this.`);
    if (this.list(info.engine).some((account) => account.name === name))
      refuse(`${info.label} has an account named "${name}" already.`);
    const accountId = randomUUID();
    const folder = given ? realFolder(given) : this.#folderFor(accountId);
    if (!given) makePrivateFolder(folder);
    if (key) this.#secrets.write(keyName(accountId), key);
    const sql = 'INSERT INTO accounts VALUES (?, ?, ?, ?, ?, ?, ?)';
    this.#db.run(
      sql,
      accountId,
      info.engine,
      name,
      kind,
      folder,
      baseUrl?.replace(/\/+$/, '') ?? null,
      model ?? null,
    );
    this.news.set({});
    return accountId;
  }

  /** A folder of the person's own is left as it is. */
  async remove(engine: Engine, accountId: string): Promise<void> {
    const account = this.credentials(engine.info.engine, accountId);
    if (!account)
      throw new ReinsError('invalid-params', "The computer's own account cannot be removed.");
    if (account.folder === this.#folderFor(accountId)) {
      await engine.retire(account);
      rmSync(account.folder, { recursive: true, force: true });
    }
    this.#db.run('DELETE FROM accounts WHERE accountId = ?', accountId);
    this.#secrets.remove(keyName(accountId));
    this.news.set({});
  }

  report(accountId: string, reported: Limit[]): void {
    const before = this.#limits(accountId);
    const known = reported.filter(
      ({ usedPercent, resetsAt }) => (usedPercent ?? resetsAt) !== null,
    );
    const merged = [...new Map([...before, ...known].map((limit) => [limit.name, limit])).values()];
    if (JSON.stringify(merged) === JSON.stringify(before)) return;
    setting(this.#db, `limits ${accountId}`).write(JSON.stringify(merged));
    this.news.set({});
  }

  async #readKey({ accountId, kind, name }: Stored): Promise<string | undefined> {
    // A provider may need no key.
    if (kind !== 'key' && !this.#secrets.has(keyName(accountId))) return undefined;
    const key = await this.#secrets.readUnlessLost(keyName(accountId));
    if (key !== undefined) return key;
    throw new ReinsError(
      'signed-out',
      `The key of the account "${name}" is no longer on this computer. Remove the account, and add it again.`,
    );
  }

  #limits(accountId: string): Limit[] {
    const stored = setting(this.#db, `limits ${accountId}`).read() ?? '[]';
    return limitsAt(Date.now(), JSON.parse(stored) as Limit[]);
  }

  #folderFor(accountId: string): string {
    return join(this.#dataFolder, 'accounts', accountId);
  }

  #of(engine: string): Stored[] {
    return this.#db.all('SELECT * FROM accounts WHERE engine = ? ORDER BY rowid', engine);
  }
}
