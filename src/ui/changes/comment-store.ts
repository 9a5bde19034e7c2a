/** Comments on lines. They stay on this device until they are sent, as one message. */
import { cutShort, type Line } from '../code/code-line.tsx';
import type { Listing } from '../code/code-lines.tsx';
import { preference } from '../state/preferences.ts';
import { anchorAt, findAnchored, type Anchor } from './anchor.ts';

export interface Comment extends Anchor {
  id: string;
  sessionId: string;
  path: string;
  /** It is on a line of the old version, which the change removes. */
  isRemoved: boolean;
  text: string;
}

export const allComments = preference<Comment[]>('comments', []);

export function addComment(sessionId: string, listings: Listing[], line: Line): string | undefined {
  const listing = listings.find(({ lines }) => lines.includes(line));
  if (!listing) return undefined;
  const isRemoved = line.type === 'removed';
  const side = sideOf(listing.lines, isRemoved);
  const anchor = anchorAt(side, side.indexOf(line));
  const id = crypto.randomUUID();
  const comment = { id, sessionId, path: listing.path, isRemoved, text: '', ...anchor };
  allComments.set([...allComments.get(), comment]);
  return id;
}

export function updateComment(id: string, change: Partial<Comment>): void {
  allComments.set(allComments.get().map((one) => (one.id === id ? { ...one, ...change } : one)));
}

export function removeComments(comments: Comment[]): void {
  const ids = new Set(comments.map(({ id }) => id));
  allComments.set(allComments.get().filter(({ id }) => !ids.has(id)));
}

/** The line on screen that the comment is about, if it is there. */
export function lineOf(comment: Comment, listings: Listing[]): Line | undefined {
  const versions = listings
    .filter(({ path }) => path === comment.path)
    .map(({ lines }) => sideOf(lines, comment.isRemoved));
  return findAnchored(versions, comment);
}

/** The number of the comment's line in the file's text, if the line is still there. */
export function numberIn(text: string, comment: Comment): number | undefined {
  const lines = text
    .split(/\r?\n/)
    .map((line, index) => ({ text: cutShort(line), number: index + 1 }));
  return findAnchored([lines], comment)?.number;
}

export function placeOf({ path, isRemoved, number }: Comment): string {
  return `${path}, ${isRemoved ? 'removed line' : 'line'} ${number}`;
}

function sideOf(lines: Line[], isRemoved: boolean): Line[] {
  return lines.filter(({ type, number }) => number && (type === 'removed') === isRemoved);
}
