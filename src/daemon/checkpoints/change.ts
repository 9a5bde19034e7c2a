/** The words that this folder shares. Every path is relative to the project and uses `/`. */

/** A file's mode and blob, as in `100644 1a2b…`, or `null` where there is no file. */
export type Version = string | null;

export interface Edit {
  path: string;
  before: Version;
  after: Version;
}

/**
 * - `agent`: one of the agent's tools made the change.
 * - `other`: it happened while none of them ran, or another session's tool made it.
 * - `unsure`: it may be either.
 * - `not-kept`: checkpoints do not hold the file, so both versions are `null`.
 * - `format-1`: it is from a store that recorded no authors, and has not been examined yet.
 * - `unexplained`: it is from such a store, and the turn's rows do not account for it.
 */
export type Author = 'agent' | 'other' | 'unsure' | 'not-kept' | 'format-1' | 'unexplained';

export interface Change extends Edit {
  author: Author;
}

/** The project's files at one moment. */
export interface Snapshot {
  tree: string;
  /** When reading the files began, in epoch milliseconds. */
  at: number;
  /** Files that the tree leaves out because they are too large, secret or unreadable. */
  skipped: string[];
}

export const blobOf = (version: string): string => version.slice(7);

export const modeOf = (version: string): string => version.slice(0, 6);

/** Whether it is a regular file, as opposed to a link or no file. */
export const isRegular = (version: Version): version is string =>
  version?.startsWith('100') === true;

export function blobsIn(edits: Edit[]): string[] {
  const versions = edits.flatMap(({ before, after }) => [before, after]);
  return versions.filter((version) => version !== null).map(blobOf);
}

export function notKept(path: string): Change {
  return { path, before: null, after: null, author: 'not-kept' };
}

/** Each file's edits, oldest first. An edit that starts where the last one ended is joined to it. */
export function historiesOf(edits: Edit[]): Map<string, Edit[]> {
  const histories = new Map<string, Edit[]>();
  for (const { path, before, after } of edits) {
    const history = histories.get(path) ?? [];
    const last = history.at(-1);
    if (last?.after === before) last.after = after;
    else history.push({ path, before, after });
    histories.set(path, history);
  }
  return histories;
}

/** Reads the output of `git diff-tree -r -z --no-renames`. */
export function parseEdits(fields: string[]): Edit[] {
  const version = (mode = '', blob = ''): Version =>
    Number(mode) === 0 ? null : `${mode} ${blob}`;
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, newMode, oldBlob, newBlob] = fields[2 * index]?.slice(1).split(' ') ?? [];
    return {
      path: fields[2 * index + 1] ?? '',
      before: version(oldMode, oldBlob),
      after: version(newMode, newBlob),
    };
  });
}
