/**
 * An attached file is saved once, under the session that it was sent to. Forks and hand-offs name
 * the same path, so it goes only with the last session that names it.
 */
import { rm } from 'node:fs/promises';
import { namesIn } from '../../engines/files.ts';
import { attachmentsFolder } from '../outbox/attachments.ts';
import { Outbox } from '../outbox/outbox.ts';
import type { Conversation, Stores } from './conversation.ts';
import type { SessionRecord } from './records.ts';

/** The files of one message, as `<session id>/<operation id>`. */
type Attachment = string;

type Visit = (
  sessionId: string,
  work: (conversation: Conversation) => Promise<void>,
) => Promise<void>;

/** Those that were sent to a session, and those that its messages name. */
export async function attachmentsOf(conversation: Conversation): Promise<Set<Attachment>> {
  const { sessionId, stores, history, timelines } = conversation;
  if (namesIn(attachmentsFolder(stores.dataFolder, '')).length === 0) return new Set();
  await history.catchUp();
  await history.readBackTo(() => false);
  const own = namesIn(attachmentsFolder(stores.dataFolder, sessionId));
  return new Set([
    ...own.map((name) => `${sessionId}/${name}`),
    ...namedIn(timelines.of().messageTexts()),
    ...namedIn(conversation.outbox.entries().map(({ text }) => text)),
  ]);
}

/** Of a deleted session's attachments, removes those that no other session has. */
export async function removeAttachments(
  attachments: Set<Attachment>,
  deleted: SessionRecord,
  { stores, visit }: { stores: Stores; visit: Visit },
): Promise<void> {
  const { records, appdata, dataFolder } = stores;
  let unused = new Set([...attachments].filter((attachment) => !records.find(ownerOf(attachment))));
  if (unused.size === 0) return;
  unused = unused.difference(new Set(namedIn(Outbox.textsHolding(appdata, 'attachments'))));

  // A fork has its messages from a transcript, and no outbox holds those. It keeps the folder of
  // its original, but after a hand-off it can have another engine.
  await Promise.allSettled(stores.forking);
  for (const { sessionId, cwd } of records.all()) {
    if (unused.size === 0) return;
    if (cwd !== deleted.cwd || !records.find(sessionId)) continue;
    await visit(sessionId, async (conversation) => {
      const used = await attachmentsOf(conversation);
      unused = unused.difference(used);
    });
  }

  for (const attachment of unused) {
    await remove(attachmentsFolder(dataFolder, attachment));
    const parent = attachmentsFolder(dataFolder, ownerOf(attachment));
    if (namesIn(parent).length === 0) await remove(parent);
  }
}

function namedIn(texts: string[]): Attachment[] {
  return texts
    .flatMap((text) => [...text.matchAll(/[\\/]attachments[\\/]([\w-]{36})[\\/]([\w-]{36})/g)])
    .map(([, sessionId, operationId]) => `${sessionId}/${operationId}`);
}

function ownerOf(attachment: Attachment): string {
  return attachment.slice(0, attachment.indexOf('/'));
}

function remove(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true });
}
