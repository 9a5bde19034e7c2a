/** Rewinding and forking. Both copy the engine's conversation, whose own transcript stays whole. */
import type { Restoration } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { cutBefore } from '../history/cut.ts';
import type { Conversation } from '../sessions/conversation.ts';
import { conversationOnly, previewFiles, putBackFiles, rewindFiles, turnsFrom } from './restore.ts';

export async function previewRewind(
  conversation: Conversation,
  rowId: string,
): Promise<Restoration> {
  await findCut(conversation, rowId);
  return previewFiles(conversation, rowId);
}

export async function rewind(
  conversation: Conversation,
  { rowId, digest, keepFiles }: Params<'rewind.apply'>,
): Promise<Restoration> {
  const { sessionId, stores, timelines, history, record } = conversation;
  return withCopy(conversation, { rowId }, async (copy) => {
    const restored = keepFiles
      ? conversationOnly('The files were kept.')
      : await rewindFiles(conversation, rowId, digest);
    const timeline = timelines.of();
    const number = timeline.counters.generation + 1;
    const turn = turnsFrom(conversation, rowId)[0]?.turn;
    stores.appdata.transaction(() => {
      stores.records.addSegment(sessionId, copy);
      if (turn) stores.checkpoints.turns.markRewound(sessionId, number, turn);
      // They were written for a conversation that is no more.
      conversation.outbox.setHeld(true);
      conversation.update({
        problem: null,
        context: null,
        rewind: {
          number,
          engineSessionId: record.begun ? record.engineSessionId : null,
          files: restored.saved?.number,
        },
      });
      if (copy) history.current?.skipToEnd();
      timeline.markRewound(number, timeline.existing(rowId).position);
    });
    return restored;
  });
}

export async function undoRewind(conversation: Conversation): Promise<Restoration> {
  const { sessionId, stores, timelines, record } = conversation;
  if (!record.rewind)
    throw new ReinsError(
      'conflict',
      'There is no rewind to undo. One can be undone until the next message.',
    );
  const { number, engineSessionId, files } = record.rewind;
  const restored = files
    ? await putBackFiles(conversation, files)
    : conversationOnly('That rewind changed no files.');
  stores.appdata.transaction(() => {
    stores.records.addSegment(sessionId, engineSessionId ?? undefined);
    stores.checkpoints.turns.markRewound(sessionId, number, undefined);
    conversation.update({ rewind: null });
    timelines.of().markRewound(number, undefined);
  });
  return restored;
}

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
  const { resume, cut } = rowId
    ? await findCut(conversation, rowId)
    : { resume: spec.resume, cut: undefined };
  const work = (async () => {
    const copy = resume && (await engine.fork({ ...spec, resume }, record.title, cut));
    return bind(copy).catch((error: unknown) => {
      if (copy) stores.records.markDeleted(copy);
      throw error;
    });
  })();
  stores.forking.add(work);
  return work.finally(() => stores.forking.delete(work));
}

async function findCut(
  { history, timelines, engine }: Conversation,
  rowId: string,
): Promise<{ resume?: string; cut?: string }> {
  await history.catchUp();
  if (timelines.of().existing(rowId).kind !== 'user')
    throw new ReinsError('invalid-params', `Row ${rowId} is not a message of yours.`);
  const { transcripts } = history;
  const source = timelines.of().sourceOf(rowId);
  const path = source && transcripts?.locate(source.name);
  if (!source || !path || !transcripts)
    throw new ReinsError(
      'not-found',
      `${engine.info.label}'s transcript does not hold that message. Choose another.`,
    );
  const cut = cutBefore(transcripts, path, source.offset);
  return cut ? { resume: source.name, cut } : {};
}
