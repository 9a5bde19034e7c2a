/** Gives a fork the checkpoints of the messages that it inherits, so that it can rewind their files. */
import type { RowOf } from '../../protocol/rows.ts';
import { slashCommand } from '../../protocol/slash-commands.ts';
import type { Conversation } from '../sessions/conversation.ts';
import { changesIn } from './turn-changes.ts';

/** Matching the messages reads the fork's transcript that far back, and the fork waits for it. */
const MOST_TURNS = 200;

/** `beforeRowId` is the message before which the fork was made, unless it has the whole conversation. */
export async function inheritTurns(
  parent: Conversation,
  fork: Conversation,
  beforeRowId: string | undefined,
): Promise<void> {
  const { turns, stores } = parent.stores.checkpoints;
  if (turns.of(parent.sessionId).length === 0 || turns.of(fork.sessionId).length > 0) return;
  using lease = await stores.open(parent.record.cwd);
  if (!lease) return;
  const all = turns.of(parent.sessionId);
  const positionOf = (rowId: string | null | undefined): number | undefined =>
    rowId ? parent.timelines.of().head(rowId)?.position : undefined;
  const end = positionOf(beforeRowId);
  const firstLater = all.findIndex(
    ({ rowId }) => (positionOf(rowId) ?? -Infinity) >= (end ?? Infinity),
  );
  const earlier = all.slice(0, firstLater < 0 ? undefined : firstLater).slice(-MOST_TURNS);
  const start = Math.min(...earlier.map(({ rowId }) => positionOf(rowId) ?? Infinity));

  const copies = await matchMessages(messagesBefore(parent, end, start), messagesBefore(fork));
  const first = earlier.findIndex(({ rowId }) => rowId && copies.has(rowId));
  const inherited = await Array.fromAsync(first < 0 ? [] : earlier.slice(first), async (turn) => ({
    began: turn.began,
    rowId: copies.get(turn.rowId ?? '') ?? null,
    changes: await changesIn(parent, lease.store, [turn]),
  }));
  turns.addComplete(fork.sessionId, inherited);
}

/**
 * The id of each message's copy. Claude gives the messages of a fork new ids, so they are paired by
 * their order, from the end and for as long as they agree.
 */
async function matchMessages(
  originals: AsyncIterator<RowOf<'user'>, undefined>,
  copies: AsyncIterator<RowOf<'user'>, undefined>,
): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  let original = (await originals.next()).value;
  let copy = original && (await copies.next()).value;
  while (original && copy) {
    const isSame = original.id === copy.id || original.text.trim() === copy.text.trim();
    if (isSame) ids.set(original.id, copy.id);
    // A slash command may have left no record in the transcript, and so have no copy.
    else if (!slashCommand(original.text)) break;
    original = (await originals.next()).value;
    if (isSame && original) copy = (await copies.next()).value;
  }
  return ids;
}

/** Newest first, back to the position `start`. */
async function* messagesBefore(
  { history, timelines }: Conversation,
  end?: number,
  start = -Infinity,
): AsyncGenerator<RowOf<'user'>, undefined> {
  for (let before = end; (before ?? Infinity) > start;) {
    await history.fill(undefined, before);
    const { rows, hasOlder, from } = timelines.of().page({ before });
    yield* rows
      .filter((row) => row.kind === 'user')
      .filter(({ position }) => position >= start)
      .toReversed();
    if (!hasOlder || rows.length === 0) return;
    before = from;
  }
}
