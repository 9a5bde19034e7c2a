import {
  copyFileSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makePrivateFolder, writePrivateFile } from '../../platform/private-files.ts';

/** Keeps the files that an engine sweeps after a while, so that a session can still be resumed. */
export class Keeper {
  readonly #folder: string;

  constructor(reinsHome: string) {
    this.#folder = join(reinsHome, 'kept');
  }

  /** A hard link is emptied with its file, and is of no use then. */
  has(engineSessionId: string): boolean {
    const [transcript] = this.#paths(engineSessionId);
    const copy = transcript && this.#copy(engineSessionId, transcript);
    return !!copy && !!statSync(copy, { throwIfNoEntry: false })?.size;
  }

  keep(engineSessionId: string, paths: string[]): void {
    if (paths.length === 0) return;
    for (const path of paths) mirror(path, this.#copy(engineSessionId, path), () => undefined);
    const listed = JSON.stringify(paths);
    if (JSON.stringify(this.#paths(engineSessionId)) !== listed)
      writePrivateFile(this.#list(engineSessionId), listed);
  }

  /** With their old times, the next sweep would take them again. */
  restore(engineSessionId: string): void {
    const now = new Date();
    for (const path of this.#paths(engineSessionId)) {
      mirror(this.#copy(engineSessionId, path), path, (file) => utimesSync(file, now, now));
    }
  }

  forget(engineSessionId: string): void {
    rmSync(join(this.#folder, engineSessionId), { recursive: true, force: true });
  }

  #paths(engineSessionId: string): string[] {
    return existsSync(this.#list(engineSessionId))
      ? (JSON.parse(readFileSync(this.#list(engineSessionId), 'utf8')) as string[])
      : [];
  }

  #list(engineSessionId: string): string {
    return join(this.#folder, engineSessionId, 'paths.json');
  }

  #copy(engineSessionId: string, path: string): string {
    return join(this.#folder, engineSessionId, basename(path));
  }
}

/** A hard link takes no room and grows with its file. Across disks, a copy has to do. */
function mirror(from: string, to: string, placed: (file: string) => void): void {
  const [source, target] = [from, to].map((path) => statSync(path, { throwIfNoEntry: false }));
  if (source?.isDirectory()) {
    for (const name of readdirSync(from)) mirror(join(from, name), join(to, name), placed);
  }
  if (!source?.isFile() || (target?.size === source.size && target.mtimeMs >= source.mtimeMs))
    return;
  if (!existsSync(dirname(to))) makePrivateFolder(dirname(to));
  const draft = `${to}.tmp`;
  rmSync(draft, { force: true });
  try {
    linkSync(from, draft);
  } catch {
    copyFileSync(from, draft);
  }
  renameSync(draft, to);
  placed(to);
}
