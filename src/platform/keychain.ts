/** The system's keychain: Keychain on macOS, Credential Manager on Windows, a Secret Service on Linux. */
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ReinsError } from '../protocol/errors.ts';

/** Long enough to answer the system's prompt, and shorter than a client waits for a reply. */
const PATIENCE_MS = 15_000;

export type KeychainRequest =
  | { action: 'read' | 'remove'; entry: string }
  | { action: 'write'; entry: string; value: string };

export interface KeychainReply {
  /** What the entry holds afterwards. */
  value?: string;
  error?: string;
}

/** Whether new keys should go to a keychain. One that exists can still be locked. */
export function usesKeychain(): boolean {
  const { REINS_KEYCHAIN, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = process.env;
  if (REINS_KEYCHAIN === 'off') return false;
  if (process.platform === 'darwin' || process.platform === 'win32') return true;
  if (DBUS_SESSION_BUS_ADDRESS) return true;
  return !!XDG_RUNTIME_DIR && existsSync(join(XDG_RUNTIME_DIR, 'bus'));
}

/**
 * Gives what the entry holds after the request. A locked keychain can block its caller for ever, so
 * each request runs in a process of its own.
 */
export async function askKeychain(
  request: KeychainRequest,
  signal: AbortSignal,
): Promise<string | undefined> {
  const script = join(import.meta.dirname, 'keychain-request.js');
  const { value, error } = await new Promise<KeychainReply>((resolve) => {
    const options = { signal, timeout: PATIENCE_MS, windowsHide: true };
    const { stdin } = execFile(process.execPath, [script], options, (failure, stdout) =>
      resolve(failure ? { error: 'it did not answer' } : (JSON.parse(stdout) as KeychainReply)),
    );
    // A broken pipe means that the process has ended, which is reported above.
    stdin?.on('error', () => undefined).end(JSON.stringify(request));
  });
  if (error === undefined) return value;
  throw new ReinsError(
    'signed-out',
    `The system's keychain is locked or cannot be reached (${error}).`,
  );
}
