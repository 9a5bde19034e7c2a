import { usesKeychain } from '../../platform/keychain.ts';
import type { Check } from '../../protocol/accounts.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Secrets } from './secrets.ts';

/** Says where keys are kept, and whether each can be read. */
export async function checkSecrets(secrets: Secrets): Promise<Check> {
  const name = 'Keys';
  const reading = Promise.all(secrets.names().map((secret) => secrets.read(secret)));
  const [moveFailure, readFailure] = await Promise.all([
    secrets.moveKeys(),
    reading.then(() => undefined, messageOf),
  ]);
  if (readFailure) return { name, state: 'bad', message: readFailure };

  const state = 'good';
  const inFolder = `Kept in ${secrets.folder}`;
  if (moveFailure) return { name, state, message: `${inFolder} for now. ${moveFailure}` };
  const hasKeysInKeychain = secrets.namesOutsideKeychain().length < secrets.names().length;
  if (usesKeychain() || hasKeysInKeychain)
    return { name, state, message: `${inFolder}, encrypted with keys in the system's keychain.` };
  return { name, state, message: `${inFolder}, without a keychain.` };
}
