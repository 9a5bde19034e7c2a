import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commandIn } from '../../platform/shell-line.ts';
import type { Settings } from '../../protocol/engines.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Message, Receipt } from '../../protocol/messages.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Session, SessionDetail } from '../../protocol/sessions.ts';
import { withAnswer } from '../approvals/answered-row.ts';
import { authorOf, type Device } from '../devices/devices.ts';
import { attachmentsFolder, withFiles } from '../outbox/attachments.ts';
import { storeImage } from '../outbox/images.ts';
import type { NewEntry, Outbox } from '../outbox/outbox.ts';
import { once } from '../store/operations.ts';
import { presentFiles, trustIn } from '../workspace/projects.ts';
import type { Conversation } from './conversation.ts';
import { titleAfter, type SessionRecord } from './records.ts';
import { Runner, type RunnerContext } from './runner.ts';

/** An engine takes seconds to load more than this. */
const LONG_TRANSCRIPT_BYTES = 10e6;

/** A session as clients see it and act on it. */
export class OpenSession {
  readonly conversation: Conversation;
  readonly runner: Runner;
  readonly #context: RunnerContext;

  constructor(conversation: Conversation, context: RunnerContext) {
    this.conversation = conversation;
    this.runner = new Runner(conversation, context);
    this.#context = context;
  }

  summary(record = this.conversation.record): Session {
    const { activity, fault } = this.runner;
    const resting = atRest({ ...record, problem: fault ?? record.problem });
    const asks = this.#context.approvals.list(record.sessionId).length > 0;
    const elsewhere = activity ? undefined : this.conversation.history.statusElsewhere;
    const otherwise = elsewhere ?? resting.status;
    return {
      ...resting,
      runId: this.runner.runId,
      inTerminal: elsewhere && true,
      status: asks ? 'waiting' : activity === 'occupied' ? 'working' : (activity ?? otherwise),
    };
  }

  detail(): SessionDetail {
    const { outbox, engine, stores, history, record } = this.conversation;
    const session = this.summary(record);
    const { run } = this.runner;
    const trusted = trustIn(stores.appdata, session.cwd);
    const toLoad = (this.runner.isStarting && history.current?.progress.end) || 0;
    return {
      session,
      outbox: outbox.entries(),
      approvals: this.#context.approvals.list(session.sessionId),
      tasks: [...(run?.tasks ?? [])],
      levelInForce: run?.level === session.level ? undefined : run?.level,
      notLoaded: trusted ? [] : presentFiles(session.cwd, engine.projectFiles),
      elsewhere: history.elsewhere,
      loading: toLoad > LONG_TRANSCRIPT_BYTES ? toLoad : undefined,
      context: record.context,
      overlaps: this.#overlaps(),
      canUndoRewind: record.rewind !== undefined,
      cannotResume: run ? undefined : this.conversation.obstacle()?.message,
    };
  }

  send(
    { operationId, text, images = [], files = [], queue = false }: Omit<Message, 'sessionId'>,
    from: Pick<NewEntry, 'by' | 'origin'> = {},
  ): Receipt {
    const { sessionId, stores, record } = this.conversation;
    return this.changeOutbox((outbox) =>
      once(stores.appdata, { operationId, content: [sessionId, text, images, files] }, () => {
        const stored = images.map((image) => storeImage(stores.appdata, sessionId, image));
        this.conversation.update({
          title: titleAfter(record, text || (files[0]?.name ?? '')),
          updatedAt: Date.now(),
          archived: false,
        });
        const receipt = outbox.add({
          operationId,
          text: withFiles(
            text,
            files,
            join(attachmentsFolder(stores.dataFolder, sessionId), operationId),
          ),
          images: stored,
          queue,
          ...from,
        });
        // New messages wait with the others until a failed set-up has succeeded, here or in a fork.
        if (record.problem?.code === 'set-up' && stores.setUps.isNeededIn(record.cwd))
          outbox.setHeld(true);
        return receipt;
      }),
    );
  }

  resend(queueId: string, operationId: string): Receipt {
    const { appdata } = this.conversation.stores;
    return this.changeOutbox((outbox) =>
      once(appdata, { operationId, content: queueId }, () => outbox.resend(queueId, operationId)),
    );
  }

  changeOutbox<Result>(change: (outbox: Outbox) => Result): Result {
    const result = change(this.conversation.outbox);
    this.runner.wake();
    return result;
  }

  answerQuestion(
    { rowId, operationId, answers }: Params<'question.answer'>,
    device: Device,
  ): Receipt {
    const timeline = this.conversation.timelines.of();
    const row = timeline.head(rowId);
    if (row?.kind !== 'question' || row.blocking) {
      throw new ReinsError('not-found', `There is no open question ${rowId} in this session.`);
    }
    if (row.answers && !this.conversation.outbox.find(operationId)) {
      throw new ReinsError('conflict', `This was already answered, from ${row.decision?.by}.`);
    }
    const lines = row.questions.map(
      ({ text }, i) => `> ${text}\n\n${answers[i]?.join(', ') ?? ''}`,
    );
    const receipt = this.send({ operationId, text: lines.join('\n\n') }, { by: authorOf(device) });
    timeline.amend(rowId, (held) => withAnswer(held, { choice: 'once', answers, by: device.name }));
    return receipt;
  }

  organize({ title, ...flags }: Omit<Params<'session.organize'>, 'sessionId'>): void {
    this.conversation.update(
      title ? { ...flags, title: title.replaceAll(/\s+/g, ' '), titleSource: 'renamed' } : flags,
    );
    this.#context.changed(this.conversation.sessionId);
  }

  configure(changes: Partial<Settings>): void {
    this.conversation.update(changes);
    const { level, model, effort } = this.conversation.record;
    this.runner.run?.configure({ level, model, effort });
    this.runner.wake();
  }

  /** Two programs must not hold one conversation, and its transcript must be where the engine looks. */
  handBack(): Promise<{ resumeCommand: string }> {
    return this.runner.occupy(async () => {
      const { resume, ...spec } = await this.conversation.runSpec();
      if (!resume)
        throw new ReinsError('not-found', 'This session has no messages to continue from.');
      const command = await this.conversation.engine.resumeCommand({ ...spec, resume });
      return { resumeCommand: commandIn(spec.cwd, command) };
    });
  }

  #overlaps(): SessionDetail['overlaps'] {
    const others = this.#context.running().filter((other) => other !== this.conversation);
    return others.flatMap((other) =>
      [...other.edited.intersection(this.conversation.edited)].map((path) => ({
        path,
        title: other.record.title,
      })),
    );
  }

  async stopTask(taskId: string): Promise<void> {
    const { run } = this.runner;
    if (!run?.tasks.some((task) => task.taskId === taskId)) {
      throw new ReinsError('not-found', `No task ${taskId} is running in this session.`);
    }
    await run.stopTask(taskId);
  }
}

export function atRest({
  titleSource: _source,
  running: _running,
  begun: _begun,
  context: _context,
  rewind: _rewind,
  ...session
}: SessionRecord): Session {
  const title = session.title || 'New session';
  const worktreeRemoved = (session.worktreeOf !== null && !existsSync(session.cwd)) || undefined;
  return { ...session, title, worktreeRemoved, status: session.problem ? 'failed' : 'idle' };
}
