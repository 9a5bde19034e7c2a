/** Rewinding and forking. Both copy the engine's conversation, whose own transcript stays whole. */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Restoration } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { compare } from '../git/compare.ts';
import { cutBefore } from '../history/cut.ts';
import type { Conversation } from '../sessions/conversation.ts';
import { without, type Span } from './revert.ts';

/** A file's times come from a coarser clock than `Date.now`, which lags by up to this. */
const CLOCK_LAG_MS = 20;

type Plan = Restoration & { span?: Span };

const conversationOnly = (noFiles: string): Plan => ({
  files: [],
  conflicts: [],
  digest: '',
  noFiles,
});
const shown = ({ span: _, ...restoration }: Plan): Restoration => restoration;

export async function previewRewind(
  conversation: Conversation,
  rowId: string,
): Promise<Restoration> {
  await findCut(conversation, rowId);
  return shown(await planFor(conversation, rowId));
}

export async function rewind(
  conversation: Conversation,
  { rowId, digest, keepFiles }: Params<'rewind.apply'>,
): Promise<Restoration> {
  const { sessionId, stores, timelines, history, record } = conversation;
  return withCopy(conversation, { rowId }, async (copy) => {
    const plan = keepFiles
      ? conversationOnly('The files were kept.')
      : await planFor(conversation, rowId);
    if (!keepFiles && digest !== undefined && digest !== plan.digest) {
      throw new ReinsError(
        'conflict',
        'The files have changed since the preview. Look at it again.',
      );
    }
    await restore(conversation, plan);
    const timeline = timelines.of();
    const number = timeline.counters.generation + 1;
    const turn = turnsFrom(conversation, rowId)[0]?.turn;
    stores.appdata.transaction(() => {
      stores.records.addSegment(sessionId, copy);
      if (turn) stores.checkpoints.markRewound(sessionId, number, turn);
      // They were written for a conversation that is no more.
      conversation.outbox.setHeld(true);
      conversation.update({
        problem: null,
        context: null,
        rewind: {
          number,
          engineSessionId: record.begun ? record.engineSessionId : null,
          files: plan.span,
        },
      });
      if (copy) history.current?.skipToEnd();
      timeline.markRewound(number, timeline.existing(rowId).position);
    });
    return shown(plan);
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
  const plan = files
    ? await planWithout(conversation, [files])
    : conversationOnly('That rewind changed no files.');
  await restore(conversation, plan);
  stores.appdata.transaction(() => {
    stores.records.addSegment(sessionId, engineSessionId ?? undefined);
    stores.checkpoints.markRewound(sessionId, number, undefined);
    conversation.update({ rewind: null });
    timelines.of().markRewound(number, undefined);
  });
  return shown(plan);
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

/** Those that this message began, or any later one. */
function turnsFrom({ stores, sessionId, timelines }: Conversation, rowId: string) {
  const positionOf = (id: string | null): number =>
    (id ? timelines.of().head(id)?.position : undefined) ?? -Infinity;
  const turns = stores.checkpoints.turns(sessionId);
  const first = turns.findIndex((turn) => positionOf(turn.rowId) >= positionOf(rowId));
  return first < 0 ? [] : turns.slice(first);
}

async function planFor(conversation: Conversation, rowId: string): Promise<Plan> {
  const { stores, record } = conversation;
  const because = (reason: string): Plan =>
    conversationOnly(`${reason}, so a rewind covers the conversation only.`);
  if (!(await stores.checkpoints.isInRepository(record.cwd)))
    return because('This folder is not in a git repository');
  const turns = turnsFrom(conversation, rowId);
  if (turns[0]?.rowId !== rowId)
    return because('That turn has no checkpoint, as when it ran in a terminal');
  const spans = turns.map(({ before, after }) => ({ before, after: after ?? before }));
  const plan = await planWithout(conversation, spans, turns[0].turn);
  const isEmpty = plan.files.length + plan.conflicts.length === 0;
  return isEmpty && (await (await stores.checkpoints.shadowOf(record.cwd)).isIgnored())
    ? because('Git ignores this folder')
    : plan;
}

/**
 * A file that was made before `began` is never deleted. It only looks new because no checkpoint held
 * it: it was ignored until it was moved, or too large, or in a nested repository.
 */
async function planWithout(
  { stores, record }: Conversation,
  spans: Span[],
  began = 0,
): Promise<Plan> {
  const shadow = await stores.checkpoints.shadowOf(record.cwd);
  const now = await shadow.snapshot();
  async function sparing(spared: string[]): Promise<Plan> {
    const { tree, conflicts } = await without(shadow, spans, now, spared);
    const files = await compare(shadow.git, [now, tree]);
    return { files, conflicts, digest: now, span: { before: now, after: tree } };
  }
  const plan = await sparing([]);
  const older = plan.files.filter(({ path, change }) => {
    const stats =
      change === 'delete' && lstatSync(join(record.cwd, path), { throwIfNoEntry: false });
    // It is 0 where the file system does not say.
    return stats && stats.birthtimeMs > 0 && stats.birthtimeMs < began - CLOCK_LAG_MS;
  });
  return older.length > 0 ? sparing(older.map(({ path }) => path)) : plan;
}

async function restore({ stores, record }: Conversation, { span }: Plan): Promise<void> {
  if (span) await (await stores.checkpoints.shadowOf(record.cwd)).checkOut(span.before, span.after);
}
