/** Copies of an engine's conversation, for a fork or a rewind. The original stays whole. */
import { ReinsError } from '../../protocol/errors.ts';
import { isClear } from '../../protocol/slash-commands.ts';
import type { Excerpt } from '../history/excerpts.ts';
import type { Conversation } from './conversation.ts';

/**
 * Copies the conversation before a message, or all of it, and has `bind` give the copy to a session
 * before it can be discovered as one of its own. An empty conversation has no copy.
 */
export async function withCopy<Result>(
  conversation: Conversation,
  { rowId, accountId }: { rowId?: string | undefined; accountId?: string },
  bind: (copy: string | undefined) => Promise<Result>,
): Promise<Result> {
  const { engine, stores, record } = conversation;
  const spec = await conversation.runSpec(accountId);
  const whole: Excerpt[] = spec.resume ? [{ engineSessionId: spec.resume }] : [];
  const excerpts = rowId ? await findCut(conversation, rowId) : whole;

  async function copyAndBind(): Promise<Result> {
    const [first, second] = excerpts;
    const copy = second
      ? (await conversation.excerpts()).join(excerpts)
      : first &&
        (await engine.fork({ ...spec, resume: first.engineSessionId }, record.title, first.cut));
    try {
      const result = await bind(copy);
      if (copy && stores.records.sessionOf(copy)) conversation.keepTranscript(copy);
      return result;
    } catch (error) {
      if (copy && !stores.records.sessionOf(copy)) stores.records.markDeleted(copy);
      throw error;
    }
  }

  const work = copyAndBind();
  stores.forking.add(work);
  return work.finally(() => stores.forking.delete(work));
}

/** What the agent is to know just before a message. Throws if there is no going back to it. */
export async function findCut(conversation: Conversation, rowId: string): Promise<Excerpt[]> {
  const { history, timelines } = conversation;
  await history.catchUp();
  const timeline = timelines.of();
  const row = timeline.existing(rowId);
  if (row.kind !== 'user')
    throw new ReinsError('invalid-params', `Row ${rowId} is not a message of yours.`);
  if (!timeline.shown(rowId))
    throw new ReinsError('not-found', 'That message is no longer part of the conversation.');

  const excerpts = await conversation.excerpts();
  const own = isClear(row.text) ? undefined : excerpts.before(rowId);
  if (!own) await history.readBackTo(() => !!timeline.origins.lastMessageBefore(row.position));
  const last = own ?? excerpts.shownBefore(row.position);
  if (!last) return [];
  return history.transcripts?.join ? excerpts.withEarlier(last) : [last];
}
