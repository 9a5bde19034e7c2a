/** A rewind takes back both the files and the conversation. */
import type { Restoration } from '../../protocol/changes.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Conversation } from '../sessions/conversation.ts';
import { findCut, withCopy } from '../sessions/copies.ts';
import { lastRewind, rewindConversation, undoConversationRewind } from '../sessions/rewinding.ts';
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
  const { sessionId, stores } = conversation;
  return withCopy(conversation, { rowId }, async (copy) => {
    const restored = keepFiles
      ? conversationOnly('The files were kept.')
      : await rewindFiles(conversation, rowId, digest);
    const turn = turnsFrom(conversation, rowId)[0]?.turn;
    rewindConversation(conversation, { rowId, copy, files: restored.saved?.number }, (number) => {
      if (turn) stores.checkpoints.turns.markRewound(sessionId, number, turn);
    });
    return restored;
  });
}

export async function undoRewind(conversation: Conversation): Promise<Restoration> {
  const { sessionId, stores } = conversation;
  const rewound = await lastRewind(conversation);
  const { number, files } = rewound;
  const restored = files
    ? await putBackFiles(conversation, files)
    : conversationOnly('That rewind changed no files.');
  undoConversationRewind(conversation, rewound, () =>
    stores.checkpoints.turns.markRewound(sessionId, number, undefined),
  );
  return restored;
}
