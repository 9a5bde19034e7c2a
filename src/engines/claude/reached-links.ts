/** Claude asks before it follows a link that a command names. These are the links that it finds. */
import { statSync } from 'node:fs';
import { glob, readdir, realpath } from 'node:fs/promises';
import { isAbsolute, join, resolve, sep } from 'node:path';
import type { ShellCommand } from './host-messages.ts';

const WILDCARD = /[*?[]/;
const SEARCHES_THROUGH_LINKS = [
  /grep\b[^|;&]*\s(-[a-zA-Z]*R|--der)/,
  /\brg\b[^|;&]*\s(-[a-zA-Z]*L|--follow)/,
];
const DIFF = /(^|[|;&(\n])\s*diff\s/;
/** Looking through more would hold the command up for seconds. */
const MOST_FOLDERS = 50_000;

interface Word {
  text: string;
  /** Where the shell is when it gets to this word. */
  folder: string;
}

/** Gives where each link that the command could meet leads. Throws if that cannot be found out. */
export async function* reachedLinks(
  command: ShellCommand,
  project: string,
): AsyncGenerator<string> {
  const words = wordsOf(command);
  for (const { text, folder } of words.filter((word) => WILDCARD.test(word.text))) {
    const parts = text.split('/').filter(Boolean);
    if (!isAbsolute(text)) yield* linksAlong(folder, parts);
    // Claude itself asks about a wildcard at the root. Most are the start of a comment or a pattern.
    else if (!WILDCARD.test(parts[0] ?? '')) yield* linksAlong(sep, parts);
  }
  const followsLinks =
    SEARCHES_THROUGH_LINKS.some((pattern) => pattern.test(command.text)) ||
    (DIFF.test(command.text) && words.some(mayNameFolder));
  if (followsLinks) yield* linksBelow([project, command.cwd]);
}

function wordsOf({ text, cwd }: ShellCommand): Word[] {
  const words = text.replaceAll(/["']/g, '').match(/[^\s|;&()<>]+/g) ?? [];
  let folder = cwd;
  return words.map((word, index) => {
    if (words[index - 1] === 'cd') folder = resolve(folder, word);
    return { text: word, folder };
  });
}

/** A word that is not found may be expanded by the shell, or be part of a name with spaces. */
function mayNameFolder({ text, folder }: Word): boolean {
  if (text === 'diff' || /^-[-\w]*$/.test(text)) return false;
  try {
    return statSync(resolve(folder, text)).isDirectory();
  } catch {
    return true;
  }
}

/** Expands one part of a path at a time, since Node's own expansion does not go through a link. */
async function* linksAlong(
  folder: string,
  [part, ...rest]: string[],
): AsyncGenerator<string, void> {
  if (part === undefined) return;
  if (part === '.' || part === '..') return yield* linksAlong(join(folder, part), rest);
  const pattern = part.replaceAll(/\*+/g, '*');
  for await (const entry of glob(pattern, { cwd: folder, withFileTypes: true })) {
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() && (await targetOf(path));
    if (target) yield target;
    if (!entry.isFile()) yield* linksAlong(path, rest);
  }
}

async function* linksBelow(roots: string[]): AsyncGenerator<string> {
  // A loop over a set also visits what is added to it meanwhile, and each entry only once.
  const folders = new Set(roots);
  for (const folder of folders) {
    if (folders.size > MOST_FOLDERS) throw new Error('there are too many folders');
    // A link's target can be a file, and a folder that is closed to us is closed to the command too.
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) folders.add(path);
      const target = entry.isSymbolicLink() && (await targetOf(path));
      if (!target) continue;
      yield target;
      folders.add(target);
    }
  }
}

/** Gives nothing for a broken link. */
const targetOf = (link: string): Promise<string | undefined> =>
  realpath(link).catch(() => undefined);
