import type { Settings } from '../../protocol/engines.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Message, Receipt } from '../../protocol/messages.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Session, SessionDetail } from '../../protocol/sessions.ts';
import { withAnswer } from '../approvals/answered-row.ts';
import { storeImage } from '../outbox/images.ts';
import type { Outbox } from '../outbox/outbox.ts';
import { once } from '../store/operations.ts';
import { pieceOf } from '../timeline/heads.ts';
import { presentFiles, trustIn } from '../workspace/projects.ts';
import type { Conversation } from './conversation.ts';
import type { SessionRecord } from './records.ts';
import { Runner, type RunnerContext } from './runner.ts';

const TITLE_LENGTH = 80;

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
    return { ...resting, status: asks ? 'waiting' : (activity ?? resting.status) };
  }

  detail(): SessionDetail {
    const { outbox, engine, stores } = this.conversation;
    const session = this.summary();
    const { run } = this.runner;
    const trusted = trustIn(stores.appdata, session.cwd);
    return {
      session,
      outbox: outbox.entries(),
      approvals: this.#context.approvals.list(session.sessionId),
      tasks: [...(run?.tasks ?? [])],
      levelInForce: run?.level === session.level ? undefined : run?.level,
      notLoaded: trusted ? [] : presentFiles(session.cwd, engine.projectFiles),
    };
  }

  send({ operationId, text, images = [], queue = false }: Omit<Message, 'sessionId'>): Receipt {
    const { sessionId, stores, record } = this.conversation;
    return this.changeOutbox((outbox) =>
      once(stores.appdata, { operationId, content: [sessionId, text, images] }, () => {
        const stored = images.map((image) => storeImage(stores.appdata, sessionId, image));
        this.conversation.update({ title: record.title || titleOf(text), updatedAt: Date.now() });
        return outbox.add({ operationId, text, images: stored, queue });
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

  answerQuestion({ rowId, operationId, answers }: Params<'question.answer'>, by: string): Receipt {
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
    const receipt = this.send({ operationId, text: lines.join('\n\n') });
    timeline.amend(rowId, (held) => withAnswer(held, { choice: 'once', answers, by }));
    return receipt;
  }

  configure(changes: Partial<Settings>): void {
    this.conversation.update(changes);
    const { level, model, effort } = this.conversation.record;
    this.runner.run?.configure({ level, model, effort });
    this.runner.wake();
  }

  async stopTask(taskId: string): Promise<void> {
    const { run } = this.runner;
    if (!run?.tasks.some((task) => task.taskId === taskId)) {
      throw new ReinsError('not-found', `No task ${taskId} is running in this session.`);
    }
    await run.stopTask(taskId);
  }
}

export function atRest({ running: _running, begun: _begun, ...session }: SessionRecord): Session {
  const title = session.title || 'New session';
  return { ...session, title, status: session.problem ? 'failed' : 'idle' };
}

function titleOf(text: string): string {
  const line = text.trim().split('\n', 1)[0]?.trim() ?? '';
  return line.length > TITLE_LENGTH ? `${pieceOf(line, 0, TITLE_LENGTH - 1)}…` : line;
}
