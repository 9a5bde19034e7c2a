/**
 * What a rewind does to the conversation. It spans both databases, so the record of the session
 * decides: for as long as that names a rewind, the rows which the rewind took are hidden.
 */
import { ReinsError } from '../../protocol/errors.ts';
import type { Conversation } from './conversation.ts';
import type { Rewound } from './records.ts';

/**
 * Makes the session go on from `copy`, which ends just before the message. `alongside` gets the
 * rewind's number, and is part of the same commit.
 */
export function rewindConversation(
  conversation: Conversation,
  { rowId, copy, files }: { rowId: string; copy: string | undefined; files: Rewound['files'] },
  alongside: (number: number) => void,
): void {
  const { stores, timelines, record } = conversation;
  const number = timelines.of().counters.generation + 1;
  const engineSessionId = record.begun ? record.engineSessionId : null;
  stores.appdata.transaction(() => {
    conversation.continueIn(copy);
    // Waiting messages were written for a conversation that is no more.
    conversation.outbox.setHeld(true);
    conversation.update({
      problem: null,
      context: null,
      rewind: { number, rowId, engineSessionId, files },
    });
    alongside(number);
  });
  conversation.hideRewoundRows();
}

/** The rewind that can be undone now. */
export async function lastRewind(conversation: Conversation): Promise<Rewound> {
  // A terminal may have added a message since.
  await conversation.history.catchUp();
  const { rewind } = conversation.record;
  if (rewind) return rewind;
  throw new ReinsError(
    'conflict',
    'There is no rewind to undo. One can be undone until the next message.',
  );
}

/** `alongside` is part of the same commit. */
export function undoConversationRewind(
  conversation: Conversation,
  { number, engineSessionId }: Rewound,
  alongside: () => void,
): void {
  const { sessionId, stores, timelines } = conversation;
  timelines.of().markRewound(number, undefined);
  try {
    stores.appdata.transaction(() => {
      stores.records.addSegment(sessionId, engineSessionId ?? undefined);
      conversation.update({ rewind: null, context: null });
      alongside();
    });
  } catch (error) {
    conversation.hideRewoundRows();
    throw error;
  }
}
