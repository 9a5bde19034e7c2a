/**
 * On Linux, Codex starts each sandboxed command through the first `bwrap` on its PATH. Reins puts a
 * script there that also hides its secrets. An approved command does not pass through it.
 */
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join, sep } from 'node:path';
import { quote } from 'shlex';
import { isInside } from '../../platform/paths.ts';
import { makePrivateFile } from '../../platform/private-files.ts';

const SYSTEM_BWRAPS = [
  '/usr/bin/bwrap',
  '/usr/local/bin/bwrap',
  '/run/current-system/sw/bin/bwrap',
];

export class SandboxWrapper {
  /** A file that no sandboxed command can see while the script is in force. */
  readonly marker: string;
  /**
   * Codex passes over a `bwrap` in a writable root, and in the folder where the agent chooses to run
   * a command. So the script has a copy in each of several trees.
   */
  readonly #folders: string[];
  #realBwrap: string | undefined;

  constructor(reinsHome: string, owner: string) {
    const shared = [process.env.XDG_RUNTIME_DIR, '/var/tmp', '/dev/shm']
      .filter((place) => place !== undefined)
      .map((place) => join(place, `reins-${process.getuid?.()}`));
    this.#folders = [join(reinsHome, 'sandbox'), ...shared].map((place) => join(place, owner));
    this.marker = join(reinsHome, 'sandbox', owner, randomUUID());
  }

  /** Writes the copies that are missing or out of date, and gives the folders that hold one. */
  install(codexBinary: string, secretPaths: string[]): string[] {
    this.#realBwrap ??= findBwrap(codexBinary);
    const folders = this.#folders.filter(makeOwnFolder);
    const hidden = [...secretPaths, ...folders.map(dirname)];
    const script = wrapperScript(this.#realBwrap, this.marker, hidden);
    makePrivateFile(this.marker);
    return folders.filter((folder) => writeProgram(join(folder, 'bwrap'), script));
  }

  /** The shared parents stay, so that no other user can take over a name that is still on a PATH. */
  remove(): void {
    for (const folder of this.#folders) {
      if (isOwnFolder(dirname(folder))) rmSync(folder, { recursive: true, force: true });
    }
  }
}

export const withWrapper = (folders: string[], path = '/usr/bin:/bin'): string =>
  [...folders, path].join(delimiter);

/** Whether Codex will use one of the copies, wherever the agent runs a command. */
export function cannotBeAvoided(folders: string[], writableRoots: string[]): boolean {
  const usable = folders.filter((folder) => !writableRoots.some((root) => isInside(root, folder)));
  return new Set(usable.map((folder) => folder.split(sep)[1])).size >= 2;
}

/** It uses only the shell's built-in commands, since PATH can lead into the project. */
function wrapperScript(bwrap: string, marker: string, hidden: string[]): string {
  const outermost = hidden.filter(
    (path) => !hidden.some((other) => other !== path && isInside(other, path)),
  );
  return `#!/bin/sh
# Written by Reins. It hides Reins's secrets in Codex's sandbox, and changes no other use of bwrap.
case " $* " in
  *" --sandbox-policy-cwd "*) ;;
  *) exec ${quote(bwrap)} "$@" ;;
esac
if [ ! -e ${quote(marker)} ]; then
  echo "Reins's home has moved, so the sandbox cannot hide it. Move it back." >&2
  exit 1
fi
# Later mounts cover earlier ones, so these go after Codex's own options.
reins_added=
for argument do
  shift
  if [ "$argument" = -- ] && [ -z "$reins_added" ]; then
    reins_added=yes
    for hidden in ${outermost.map(quote).join(' ')}; do
      [ -d "$hidden" ] && set -- "$@" --tmpfs "$hidden" --remount-ro "$hidden"
      [ -f "$hidden" ] && set -- "$@" --ro-bind /dev/null "$hidden"
    done
  fi
  set -- "$@" "$argument"
done
exec ${quote(bwrap)} "$@"
`;
}

/** Like Codex, this prefers the system's, which on Ubuntu is the only one that may make a sandbox. */
function findBwrap(codexBinary: string): string {
  const bundled = join(dirname(codexBinary), '../codex-resources/bwrap');
  const isRecent = (path: string): boolean =>
    existsSync(path) && execFileSync(path, ['--help']).includes('--perms');
  return SYSTEM_BWRAPS.find(isRecent) ?? bundled;
}

/** False where the place is missing or read-only, or another user has taken the name. */
function makeOwnFolder(folder: string): boolean {
  try {
    if (!existsSync(dirname(folder))) mkdirSync(dirname(folder), { mode: 0o700 });
    if (!isOwnFolder(dirname(folder))) return false;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return true;
  } catch {
    return false;
  }
}

function isOwnFolder(path: string): boolean {
  if (!existsSync(path)) return false;
  const stats = lstatSync(path);
  return stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

/** False where the file system is full, or runs no programs. */
function writeProgram(path: string, text: string): boolean {
  try {
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text) {
      writeFileSync(`${path}.new`, text, { mode: 0o700 });
      renameSync(`${path}.new`, path);
    }
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
