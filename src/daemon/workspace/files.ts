import type { Dirent } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, extname, join, resolve } from 'node:path';
import { realPath } from '../../platform/paths.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { Image } from '../../protocol/messages.ts';
import type { Result } from '../../protocol/methods.ts';
import { isInProject, realFolder } from './paths.ts';

export const IMAGES: Record<string, Image['mediaType']> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};

export interface Reach {
  cwd: string;
  reinsHome: string;
}

/** The real path, if it may be shown. */
export function pathInProject({ cwd, reinsHome }: Reach, named: string): string {
  const path = realPath(resolve(cwd, named));
  // A project can be the home folder, which holds Reins's own secrets.
  if (
    !isInProject(cwd, path) ||
    isInProject(reinsHome, path) ||
    isInProject(`${reinsHome}-data/accounts`, path)
  ) {
    throw new ReinsError('forbidden', `${named} is outside the project, so it is not shown.`);
  }
  return path;
}

export async function listProjectFolder(reach: Reach, named: string): Promise<Result<'file.list'>> {
  const found = await readdir(pathInProject(reach, named), { withFileTypes: true }).catch(
    unreadable(named),
  );
  const entries = await Array.fromAsync(
    found.filter(({ name }) => name !== '.git'),
    async (entry) => ({ name: entry.name, isFolder: await leadsToFolder(entry) }),
  );
  const order = new Intl.Collator(undefined, { numeric: true });
  return {
    entries: entries.toSorted(
      (a, b) => Number(b.isFolder) - Number(a.isFolder) || order.compare(a.name, b.name),
    ),
  };
}

export async function readProjectFile(reach: Reach, named: string): Promise<Result<'file.read'>> {
  const path = pathInProject(reach, named);
  const file = await stat(path).catch(unreadable(named));
  if (!file.isFile()) throw new ReinsError('invalid-params', `${named} is not a file.`);
  if (file.size > limits.fileBytes) {
    const sizes = `${file.size} bytes; files up to ${limits.fileBytes} are shown`;
    throw new ReinsError('too-large', `${named} has ${sizes}.`);
  }
  const bytes = await readFile(path).catch(unreadable(named));
  const mediaType = IMAGES[extname(path).toLowerCase()];
  if (mediaType) return { type: 'image', image: { mediaType, data: bytes.toString('base64') } };
  if (bytes.includes(0)) return { type: 'binary', bytes: bytes.length };
  return { type: 'text', text: new TextDecoder().decode(bytes) };
}

export async function listFolders(named = homedir()): Promise<Result<'folder.list'>> {
  const path = realFolder(named);
  const entries = await readdir(path, { withFileTypes: true }).catch(unreadable(path));
  const folders = [];
  for (const entry of entries.filter(({ name }) => !name.startsWith('.'))) {
    if (await leadsToFolder(entry))
      folders.push({ name: entry.name, path: join(path, entry.name) });
  }
  folders.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  return { path, parent: dirname(path) === path ? null : dirname(path), folders };
}

async function leadsToFolder(entry: Dirent): Promise<boolean> {
  const target = entry.isSymbolicLink()
    ? await stat(join(entry.parentPath, entry.name)).catch(() => entry)
    : entry;
  return target.isDirectory();
}

function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.code === 'ENOENT') throw new ReinsError('not-found', `${path} does not exist.`);
    throw new ReinsError('forbidden', `${path} cannot be read: ${messageOf(error)}`);
  };
}
