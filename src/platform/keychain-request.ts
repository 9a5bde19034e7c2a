/** A process that makes one request of the keychain, from standard input to standard output. */
import { json } from 'node:stream/consumers';
import { messageOf } from '../protocol/errors.ts';
import type { KeychainReply, KeychainRequest } from './keychain.ts';

async function perform(request: KeychainRequest): Promise<KeychainReply> {
  const { AsyncEntry } = await import('@napi-rs/keyring');
  // Left to choose, the library falls back to the kernel's keyring, which a reboot empties.
  const entry = new AsyncEntry('Reins', request.entry, { linux: { store: 'secret-service' } });
  if (request.action === 'write') await entry.setPassword(request.value);
  if (request.action === 'remove') await entry.deleteCredential();
  return { value: (await entry.getPassword()) ?? undefined };
}

const request = (await json(process.stdin)) as KeychainRequest;
const reply = await perform(request).catch((error: unknown) => ({ error: messageOf(error) }));
process.stdout.write(JSON.stringify(reply));
