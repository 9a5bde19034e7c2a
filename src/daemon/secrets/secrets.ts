import { existsSync, rmSync } from 'node:fs';
import { namesIn, readJson } from '../../engines/files.ts';
import { askKeychain, usesKeychain, type KeychainRequest } from '../../platform/keychain.ts';
import { writePrivateFile } from '../../platform/private-files.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import {
  decrypt,
  secretPath,
  secretsFolder,
  writeSecretFile,
  type SecretFile,
} from './secret-file.ts';

/**
 * The keys and other secrets of one home. Each is an encrypted file in a folder that agents are
 * denied, and the key to that file moves to the system's keychain where there is one. It takes both
 * to read a secret, because a sandbox that allows the network can also reach the keychain.
 */
export class Secrets {
  readonly #home: string;
  /** The keychain is asked for each entry once, since it may prompt the person. */
  readonly #keys = new Map<string, Promise<string | undefined>>();
  readonly #closing = new AbortController();
  #lastMove: Promise<unknown> = Promise.resolve();

  constructor(home: string) {
    this.#home = home;
  }

  get folder(): string {
    return secretsFolder(this.#home);
  }

  names(): string[] {
    // A crash can leave a draft behind.
    const files = namesIn(this.folder).filter((file) => !file.endsWith('.tmp'));
    return files.map((file) => decodeURIComponent(file));
  }

  /** The secrets whose files can be decrypted without the keychain. */
  namesOutsideKeychain(): string[] {
    return this.names().filter((name) => this.#file(name)?.key !== undefined);
  }

  has(name: string): boolean {
    return existsSync(secretPath(this.#home, name));
  }

  /** Gives nothing if no such secret was saved, and rejects if it cannot be decrypted. */
  async read(name: string): Promise<string | undefined> {
    const value = await this.readUnlessLost(name);
    if (value !== undefined || !this.has(name)) return value;
    throw new ReinsError(
      'signed-out',
      `The saved key "${name}" is damaged, or is not in this system's keychain. Give it to Reins again.`,
    );
  }

  /** Also gives nothing for a secret that is lost for good. Rejects if the keychain is locked. */
  async readUnlessLost(name: string): Promise<string | undefined> {
    const file = this.#file(name);
    const key = file && (file.key ?? (await this.#keyFromKeychain(file.entry)));
    return file && key ? decrypt(file, key) : undefined;
  }

  write(name: string, value: string): void {
    const replaced = this.#file(name);
    writeSecretFile(this.#home, name, value);
    if (replaced) this.#removeFromKeychain(replaced);
    void this.moveKeys();
  }

  /** Says whether there was such a secret. */
  remove(name: string): boolean {
    const removed = this.#file(name);
    rmSync(secretPath(this.#home, name), { force: true });
    if (removed) this.#removeFromKeychain(removed);
    return removed !== undefined;
  }

  /**
   * Moves each file's key to the keychain, or back into the file if the person has switched the
   * keychain off. Gives the reason if that failed, in which case the keys stay where they were.
   */
  moveKeys(): Promise<string | undefined> {
    const move = this.#lastMove.then(async () => {
      for (const name of this.names()) await this.#moveKey(name);
    });
    const failure = move.then(() => undefined, messageOf);
    this.#lastMove = failure;
    return failure;
  }

  /** Gives up on the requests that the keychain has not answered. */
  close(): void {
    this.#closing.abort();
  }

  async #moveKey(name: string): Promise<void> {
    const file = this.#file(name);
    if (!file) return;
    const { entry, key } = file;
    if (key && usesKeychain()) {
      const stored = await this.#ask({ action: 'write', entry, value: key });
      if (stored !== key) throw new Error("The system's keychain did not keep a key.");
      this.#keys.set(entry, Promise.resolve(key));
      if (!this.#rewrite(name, { ...file, key: undefined }))
        await this.#ask({ action: 'remove', entry });
    } else if (!key && process.env.REINS_KEYCHAIN === 'off') {
      this.#rewrite(name, { ...file, key: await this.#keyFromKeychain(entry) });
    }
  }

  /** Does nothing, and gives false, if the secret was replaced or removed in the meantime. */
  #rewrite(name: string, file: SecretFile): boolean {
    if (this.#file(name)?.entry !== file.entry) return false;
    writePrivateFile(secretPath(this.#home, name), JSON.stringify(file));
    return true;
  }

  async #keyFromKeychain(entry: string): Promise<string | undefined> {
    const asked = this.#keys.get(entry) ?? this.#ask({ action: 'read', entry });
    this.#keys.set(entry, asked);
    try {
      const key = await asked;
      if (key === undefined) this.#keys.delete(entry);
      return key;
    } catch (error) {
      this.#keys.delete(entry);
      const advice = 'Reins needs a key from it. Unlock it, and try again.';
      throw new ReinsError('signed-out', `${messageOf(error)} ${advice}`);
    }
  }

  #removeFromKeychain({ entry, key }: SecretFile): void {
    // In a copy of a home, the entry is still needed by the original.
    if (key || !entry.startsWith(`${this.folder} `)) return;
    // An entry that stays behind opens nothing, since its file is gone.
    this.#ask({ action: 'remove', entry }).catch(() => undefined);
  }

  #ask(request: KeychainRequest): Promise<string | undefined> {
    return askKeychain(request, this.#closing.signal);
  }

  #file(name: string): SecretFile | undefined {
    return readJson<SecretFile>(secretPath(this.#home, name));
  }
}
