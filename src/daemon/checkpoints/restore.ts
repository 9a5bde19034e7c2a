/** The files' side of a rewind: what it would do, doing it, and putting the files back afterwards. */
import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { PastRewind, Restoration } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { compare } from '../git/compare.ts';
import type { Conversation } from '../sessions/conversation.ts';
import type { Change, Edit } from './change.ts';
import { withoutAgent } from './revert.ts';
import type { CheckpointStore } from './store.ts';
import { changesIn } from './turn-changes.ts';
import type { Turn } from './turns.ts';

const NAMED_FILES = 20;

interface Plan {
  shown: Restoration;
  /** Absent if no file would change. */
  work?: Work;
}

/** The edits lead from one tree to the other. */
interface Work {
  edits: Edit[];
  from: string;
  to: string;
}

export function conversationOnly(noFiles: string): Restoration {
  return { files: [], left: [], conflicts: [], digest: '', noFiles };
}

export async function previewFiles(
  conversation: Conversation,
  rowId: string,
): Promise<Restoration> {
  using lease = await conversation.stores.checkpoints.stores.open(conversation.record.cwd);
  return (await planRewind(conversation, lease?.store, rowId)).shown;
}

/** With a preview's `digest`, it does what that preview showed or nothing. */
export async function rewindFiles(
  conversation: Conversation,
  rowId: string,
  digest: string | undefined,
): Promise<Restoration> {
  const { checkpoints } = conversation.stores;
  using lease = await checkpoints.stores.open(conversation.record.cwd);
  const { shown, work } = await planRewind(conversation, lease?.store, rowId);
  if (digest !== undefined && digest !== shown.digest)
    throw new ReinsError('conflict', 'The files have changed since the preview. Look at it again.');
  if (!lease || !work) return shown;
  const { store } = lease;
  const rewind = await checkpoints.rewinds.add(conversation.sessionId, work.edits, store.objects);
  await checkOut(conversation, store, work);
  return {
    ...shown,
    saved: { number: rewind.number, folder: copiesOf(conversation, rewind.number) },
  };
}

/** Undoes what a rewind did to the files. What has been changed since then stays. */
export async function putBackFiles(
  conversation: Conversation,
  number: number,
): Promise<Restoration> {
  const { sessionId, stores, record } = conversation;
  using lease = await stores.checkpoints.stores.open(record.cwd);
  const rewind = stores.checkpoints.rewinds.of(sessionId).find((one) => one.number === number);
  if (!rewind) {
    throw new ReinsError(
      'not-found',
      `This session has no rewind ${number}. See \`reins rewind SESSION --list\`.`,
    );
  }
  const saved = { number, folder: copiesOf(conversation, number) };
  if (!lease)
    return { ...conversationOnly('This folder is no longer in a git repository.'), saved };
  const changes = rewind.edits.map((edit): Change => ({ ...edit, author: 'agent' }));
  const { shown, work } = await planWithout(lease.store, changes);
  if (work) await checkOut(conversation, lease.store, work);
  return { ...shown, saved };
}

export async function listRewinds(conversation: Conversation): Promise<PastRewind[]> {
  const { sessionId, stores, record } = conversation;
  // Opening the store upgrades it, which fills in the files of a rewind of format 1.
  using _lease = await stores.checkpoints.stores.open(record.cwd);
  return stores.checkpoints.rewinds.of(sessionId).map(({ number, at, edits }) => ({
    number,
    at,
    folder: copiesOf(conversation, number),
    fileCount: edits.length,
    paths: edits.slice(0, NAMED_FILES).map(({ path }) => path),
  }));
}

/** The turns that this message or any later one began. */
export function turnsFrom({ stores, sessionId, timelines }: Conversation, rowId: string): Turn[] {
  const positionOf = (id: string | null): number =>
    (id ? timelines.of().head(id)?.position : undefined) ?? -Infinity;
  const turns = stores.checkpoints.turns.of(sessionId);
  const first = turns.findIndex((turn) => positionOf(turn.rowId) >= positionOf(rowId));
  return first < 0 ? [] : turns.slice(first);
}

/** Another session may be running a command in this folder, and must not take these changes for its own. */
function checkOut(
  { stores, record }: Conversation,
  store: CheckpointStore,
  { from, to }: Work,
): Promise<void> {
  return stores.checkpoints.whileWriting(record, () => store.checkOut(from, to));
}

/** A rewind that only brought back deleted files replaced nothing, and has no copies. */
function copiesOf({ stores, sessionId }: Conversation, number: number): string | undefined {
  const folder = stores.checkpoints.rewinds.folderOf({ sessionId, number });
  return existsSync(folder) ? folder : undefined;
}

async function planRewind(
  conversation: Conversation,
  store: CheckpointStore | undefined,
  rowId: string,
): Promise<Plan> {
  const because = (reason: string): Plan => ({
    shown: conversationOnly(`${reason}, so a rewind covers the conversation only.`),
  });
  if (!store) return because('This folder is not in a git repository');
  if (store.exclusions.isPrivate('')) return because("This is an engine's or Reins's own folder");
  const turns = turnsFrom(conversation, rowId);
  if (turns[0]?.rowId !== rowId)
    return because('That turn has no checkpoint, as when it ran in a terminal or long ago');
  const changes = await changesIn(conversation, store, turns);
  const plan = await planWithout(store, changes);
  return changes.length === 0 && (await store.isIgnored())
    ? because('Git ignores this folder')
    : plan;
}

async function planWithout(store: CheckpointStore, changes: Change[]): Promise<Plan> {
  const { objects } = store;
  const now = await store.snapshot();
  const { edits, left } = await withoutAgent(store, changes, now);
  const digest = hash('sha256', JSON.stringify([now.tree, edits, left]));
  const shown = { files: [], left, conflicts: left.map(({ path }) => path), digest };
  if (edits.length === 0) return { shown };
  const to = await objects.treeOf(new Map(edits.map(({ path, after }) => [path, after])), now.tree);
  const files = await compare(objects.git, [now.tree, to]);
  return { shown: { ...shown, files }, work: { edits, from: now.tree, to } };
}
