/** A private folder in a place that all users of the computer can write to, such as `/var/tmp`. */
import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdtempSync,
  openSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files.ts';

const PREFIX = 'reins-sandbox-';
/** A link to a file that exists for as long as the folder is needed. */
const IN_USE = 'in-use';

export class SharedFolder {
  readonly path: string;
  /**
   * The way to the folder through this process's handle on it. The system can delete the folder, as
   * systemd does in `/dev/shm` at logout, and another user can then take `path`, but never this.
   */
  readonly safePath: string;
  readonly #handle: number;

  /** Gives nothing where the place is missing, full or read-only. */
  static create(place: string, marker: string): SharedFolder | undefined {
    try {
      return new SharedFolder(place, marker);
    } catch {
      return undefined;
    }
  }

  private constructor(place: string, marker: string) {
    // In a container, `/proc` can know this process by another number than `process.pid`.
    const self = readlinkSync('/proc/self');
    this.path = mkdtempSync(join(place, PREFIX));
    symlinkSync(marker, join(this.path, IN_USE));
    this.#handle = openSync(this.path, constants.O_DIRECTORY);
    this.safePath = `/proc/${self}/fd/${this.#handle}`;
  }

  get exists(): boolean {
    return fstatSync(this.#handle).nlink > 0;
  }

  remove(): void {
    if (this.exists) rmSync(this.path, { recursive: true, force: true });
    closeSync(this.#handle);
  }
}

export function sharedPlaces(): string[] {
  return [process.env.XDG_RUNTIME_DIR, '/var/tmp', '/dev/shm'].filter(
    (place) => place !== undefined,
  );
}

/** Removes this user's folders whose marker is gone, because a killed daemon left them behind. */
export function removeAbandonedFolders(): void {
  for (const place of sharedPlaces()) {
    for (const name of namesIn(place).filter((entry) => entry.startsWith(PREFIX))) {
      const folder = join(place, name);
      try {
        if (isAbandoned(folder)) rmSync(folder, { recursive: true, force: true });
      } catch {
        // The place is read-only. The folder does no harm there, and the daemon must still start.
      }
    }
  }
}

function isAbandoned(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory() || stats.uid !== process.getuid?.()) return false;
  // A folder without the link is just being made.
  return namesIn(folder).includes(IN_USE) && !existsSync(join(folder, IN_USE));
}
