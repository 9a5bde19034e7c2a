/**
 * On Linux, Codex starts each sandboxed command through the first `bwrap` on its PATH. Reins puts a
 * script there that also hides its secrets. An approved command does not pass through it.
 */
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join, sep } from 'node:path';
import { quote } from 'shlex';
import { isInside, realPath } from '../../platform/paths.ts';
import { makePrivateFile } from '../../platform/private-files.ts';
import { removeAbandonedFolders, SharedFolder, sharedPlaces } from './shared-folder.ts';

const SYSTEM_BWRAPS = [
  '/usr/bin/bwrap',
  '/usr/local/bin/bwrap',
  '/run/current-system/sw/bin/bwrap',
];

export class SandboxWrapper {
  /** A file that no sandboxed command can see while the script is in force. */
  readonly marker: string;
  readonly #folderInHome: string;
  /**
   * Codex passes over a `bwrap` in a writable root, and in the folder where the agent chooses to run
   * a command. So the script also has a copy in each of several other trees.
   */
  #sharedFolders: SharedFolder[] | undefined;
  #realBwrap: string | undefined;

  constructor(reinsHome: string) {
    this.#folderInHome = join(reinsHome, 'sandbox');
    this.marker = join(this.#folderInHome, randomUUID());
    // A daemon that was killed has left its copies behind.
    this.remove();
  }

  /** Writes the copies that are missing or out of date, and gives the folders to put on PATH. */
  install(codexBinary: string, secretPaths: string[]): string[] {
    this.#realBwrap ??= findBwrap(codexBinary);
    if (!this.#realBwrap) return [];
    // This fails if the home has moved, since the script would then hide the wrong place.
    if (!existsSync(this.#folderInHome)) mkdirSync(this.#folderInHome, { mode: 0o700 });
    makePrivateFile(this.marker);
    this.#sharedFolders ??= sharedPlaces()
      .map((place) => SharedFolder.create(place, this.marker))
      .filter((folder) => folder !== undefined);
    const shared = this.#sharedFolders.filter((folder) => folder.exists);
    const hidden = [...secretPaths, ...shared.map((folder) => realPath(folder.path))];
    const script = wrapperScript(this.#realBwrap, this.marker, hidden);
    const folders = [this.#folderInHome, ...shared.map((folder) => folder.safePath)];
    return folders.filter((folder) => writeProgram(join(folder, 'bwrap'), script));
  }

  remove(): void {
    for (const folder of this.#sharedFolders?.splice(0) ?? []) folder.remove();
    rmSync(this.#folderInHome, { recursive: true, force: true });
    removeAbandonedFolders();
  }
}

export const withWrapper = (folders: string[], path = '/usr/bin:/bin'): string =>
  [...folders, path].join(delimiter);

/** Whether Codex will use one of the copies, wherever the agent runs a command. */
export function cannotBeAvoided(folders: string[], writableRoots: string[]): boolean {
  const usable = folders.filter((folder) => !writableRoots.some((root) => isInside(root, folder)));
  return new Set(usable.map((folder) => realPath(folder).split(sep)[1])).size >= 2;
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
function findBwrap(codexBinary: string): string | undefined {
  const bundled = join(dirname(realPath(codexBinary)), '../codex-resources/bwrap');
  return [...SYSTEM_BWRAPS, bundled].find(isRecentBwrap);
}

function isRecentBwrap(path: string): boolean {
  const { status, stdout } = spawnSync(path, ['--help']);
  return status === 0 && stdout.includes('--perms');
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
