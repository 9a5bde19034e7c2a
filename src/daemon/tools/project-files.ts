import { readFileSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { pathInProject, type Reach } from '../workspace/files.ts';

const SECRET_NAME =
  /(^|[\\/])(\.env(\..*)?|\.(git|ssh|aws|gnupg|kube|docker|codex|claude)|\.(npmrc|netrc|pgpass|pypirc|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials|secrets?)(\.\w+)?|[^\\/]*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate))($|[\\/])/i;
const SECRET_CONTENT =
  /-----BEGIN [A-Z ]*PRIVATE KEY|\bAKIA[A-Z\d]{16}\b|\b(sk-(ant|proj)-|gh[pousr]_|github_pat_|xox[bp]-|AIza)[\w-]{20}/;

/**
 * A file that may leave the computer: a regular one, in the project by real path, not too large,
 * and not a likely secret.
 */
export function fileToSend(
  reach: Reach,
  named: string,
  mostBytes: number,
): { path: string; bytes: Buffer } {
  const path = pathInProject(reach, named);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`${named} is not a regular file.`);
  if (stats.size > mostBytes)
    throw new Error(`${named} has ${stats.size} bytes, and the limit is ${mostBytes}.`);
  const bytes = readFileSync(path);
  const names = [path, resolve(reach.cwd, named)].map((one) => relative(reach.cwd, one));
  if (
    names.some((name) => SECRET_NAME.test(name)) ||
    SECRET_CONTENT.test(bytes.toString('latin1'))
  ) {
    throw new Error(`${named} looks like a secret, so it is not sent.`);
  }
  return { path, bytes };
}
