/** What the agent changed in its last turn, or in all its turns. */
import type { ChangedFile } from '../../protocol/changes.ts';
import { compare } from '../git/compare.ts';
import type { Conversation } from '../sessions/conversation.ts';
import { agentLines } from './agent-lines.ts';
import { blobsIn, historiesOf, modeOf, type Edit, type Version } from './change.ts';
import type { Objects } from './objects.ts';
import { changesIn } from './turn-changes.ts';

export async function turnDiff(
  conversation: Conversation,
  scope: 'turn' | 'session',
  paths?: string[],
): Promise<ChangedFile[]> {
  const { checkpoints } = conversation.stores;
  using lease = await checkpoints.stores.open(conversation.record.cwd);
  if (!lease) return [];
  const { objects } = lease.store;
  const all = checkpoints.turns.of(conversation.sessionId);
  const lastAsked = all.findLastIndex(({ rowId }) => rowId);
  const turns = scope === 'turn' ? all.slice(Math.max(0, lastAsked)) : all;
  const changes = (await changesIn(conversation, lease.store, turns)).filter(
    ({ author }) => author === 'agent' || author === 'unexplained',
  );
  if (changes.length === 0) return [];
  const stored = await objects.sizesOf(blobsIn(changes));
  const histories = historiesOf(changes)
    .values()
    .filter((history) => blobsIn(history).every((blob) => stored.has(blob)));
  const edits = await Array.fromAsync(histories, (history) => asOneEdit(objects, history));
  return await compare(objects.git, await objects.sidesOf(edits), { paths });
}

/** Where one edit does not start at the end of the last, someone else changed the file in between. */
async function asOneEdit(objects: Objects, history: Edit[]): Promise<Edit> {
  const first = history[0]!;
  const last = history.at(-1)!;
  if (first === last) return first;
  // Latin-1 turns any bytes into text and back.
  const read = async (version: Version): Promise<string> =>
    version ? (await objects.read(version)).toString('latin1') : '';
  const texts = await Array.fromAsync(history, async ({ before, after }) => ({
    before: await read(before),
    after: await read(after),
  }));
  if (texts.some(({ before, after }) => before.includes('\0') || after.includes('\0'))) return last;
  const write = async (text: string, like: Version): Promise<Version> => {
    if (!text && !like) return null;
    return `${like ? modeOf(like) : '100644'} ${await objects.write(Buffer.from(text, 'latin1'))}`;
  };
  const { before, after } = agentLines(texts);
  return {
    path: first.path,
    before: await write(before, first.before),
    after: await write(after, last.after),
  };
}
