/** One secret on disk, encrypted with a key of its own. */
import { createCipheriv, createDecipheriv, randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { makePrivateFolder, writePrivateFile } from '../../platform/private-files.ts';

const CIPHER = 'aes-256-gcm';

/** Its bytes are in base64. */
export interface SecretFile {
  /** The name of its key in the keychain. */
  entry: string;
  /** Its key, until the keychain has been seen to hold it. */
  key?: string;
  nonce: string;
  encrypted: string;
  tag: string;
}

export const secretsFolder = (home: string): string => join(home, 'secrets');

export const secretPath = (home: string, name: string): string =>
  join(secretsFolder(home), encodeURIComponent(name));

/** Needs no keychain, so a locked one never keeps a secret from being saved. */
export function writeSecretFile(home: string, name: string, value: string): void {
  const path = secretPath(home, name);
  const key = randomBytes(32);
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const encrypted = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
  const file: SecretFile = {
    entry: `${secretsFolder(home)} ${randomUUID()}`,
    key: key.toString('base64'),
    nonce: nonce.toString('base64'),
    encrypted: encrypted.toString('base64'),
    tag: cipher.getAuthTag().toString('base64'),
  };
  makePrivateFolder(secretsFolder(home));
  writePrivateFile(path, JSON.stringify(file));
}

/** Gives nothing if the file is damaged or the key is another one. */
export function decrypt({ nonce, encrypted, tag }: SecretFile, key: string): string | undefined {
  const bytes = (text: string): Buffer => Buffer.from(text, 'base64');
  try {
    const decipher = createDecipheriv(CIPHER, bytes(key), bytes(nonce)).setAuthTag(bytes(tag));
    return Buffer.concat([decipher.update(bytes(encrypted)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
