import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine, RowFact, RunSpec, ToolSpec } from '../../engines/engine.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { OutboxEntry } from '../../protocol/messages.ts';
import type { ContentOf } from '../../protocol/rows.ts';
import { isClear } from '../../protocol/slash-commands.ts';
import type { Accounts } from '../accounts/accounts.ts';
import { countUsage, type UsageFact } from '../accounts/usage.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import { Excerpts } from '../history/excerpts.ts';
import { History } from '../history/history.ts';
import type { Keeper } from '../history/keeper.ts';
import { afterLookup, possibleOwners, type Lookup } from '../outbox/decisions.ts';
import { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import { Timelines } from '../timeline/timelines.ts';
import { realFolder } from '../workspace/paths.ts';
import { trustIn } from '../workspace/projects.ts';
import type { SetUps } from '../workspace/set-ups.ts';
import type { SessionRecord, SessionRecords } from './records.ts';

/** An engine that has just been closed, in Reins or a terminal, takes a moment to let go. */
const LET_GO_MS = 300;

export interface Stores {
  appdata: Database;
  timeline: Database;
  records: SessionRecords;
  keeper: Keeper;
  accounts: Accounts;
  toolsFor(project: string): ToolSpec[];
  checkpoints: Checkpoints;
  setUps: SetUps;
  /** Where attachments, worktrees and accounts go. Unlike `REINS_HOME`, agents may read it. */
  dataFolder: string;
  /** Copies of conversations that are being made, and are not to be discovered meanwhile. */
  forking: Set<Promise<unknown>>;
}

/** All that is stored of one session: its record, outbox and rows, held to the engine's record. */
export class Conversation {
  readonly sessionId: string;
  readonly engine: Engine;
  readonly stores: Stores;
  readonly outbox: Outbox;
  readonly timelines: Timelines;
  readonly history: History;
  /** The files that the present run has edited. */
  readonly edited = new Set<string>();

  constructor(sessionId: string, engine: Engine, stores: Stores) {
    this.sessionId = sessionId;
    this.engine = engine;
    this.stores = stores;
    this.outbox = new Outbox(stores.appdata, sessionId);
    this.timelines = new Timelines(stores.timeline, sessionId);
    this.history = new History(this, stores.timeline);
    this.hideRewoundRows();
  }

  get record(): SessionRecord {
    return this.stores.records.find(this.sessionId) ?? noSuchSession(this.sessionId);
  }

  update(changes: Parameters<SessionRecords['update']>[1]): void {
    this.stores.records.update(this.sessionId, changes);
  }

  segments(): string[] {
    return this.stores.records.segments(this.sessionId);
  }

  currentSegment(): string | null {
    return this.record.engineSessionId;
  }

  isOwnRun(): boolean {
    return this.record.running;
  }

  /** Changes a timeline. A `user` row with the id of an operation is that message's proof. */
  apply(fact: RowFact): void {
    const isMessage = fact.type === 'row' && fact.row.kind === 'user' && !fact.subagent;
    const entry = isMessage && this.outbox.find(fact.row.id);
    if (isMessage) this.#noteMessage(fact.row.id);
    if (fact.type === 'row' && fact.row.kind === 'edit' && this.isOwnRun()) {
      for (const { path } of fact.row.files) this.edited.add(path);
    }
    if (entry) this.deliver(entry);
    else this.timelines.apply(fact);
  }

  /** A terminal runs under its folder's account. A subagent's file is read after its run. */
  count(usage: UsageFact, isChild: boolean): void {
    const { cwd, worktreeOf, running, accountId, engine } = this.stores.records.payer(
      this.sessionId,
    );
    countUsage(this.stores.timeline, usage, {
      project: worktreeOf ?? cwd,
      account:
        running || isChild || accountId === engine
          ? accountId
          : this.stores.accounts.holding(engine, this.#path()),
    });
  }

  deliver(entry: OutboxEntry): void {
    const { queueId, operationId, text, images, state, by } = entry;
    const row = { id: operationId, kind: 'user', status: 'done', operationId, text, by } as const;
    this.timelines.of().put(images.length > 0 ? { ...row, images } : row);
    if (state !== 'delivered') this.outbox.mark(queueId, 'delivered');
  }

  notice(topic: ContentOf<'notice'>['topic'], text: string, id: string = randomUUID()): void {
    this.timelines.of().put({ id, kind: 'notice', status: 'done', topic, text });
  }

  /** Why no run can start, as far as that is known without trying. */
  obstacle(): ReinsError | undefined {
    const { cwd, begun, engineSessionId: id, worktreeOf } = this.record;
    if (!existsSync(cwd)) {
      const cause = worktreeOf ? 'The worktree was removed' : `The folder ${cwd} does not exist`;
      return new ReinsError('not-found', `${cause}, so this session cannot go on.`);
    }
    if (!begun || !id || !this.history.transcripts || this.#path() || this.stores.keeper.has(id))
      return undefined;
    const gone = `${this.engine.info.label}'s transcript of this session is gone or empty`;
    const remedy = 'Put it back from a backup, or send /clear to start afresh.';
    return new ReinsError('not-found', `${gone}, so it cannot go on. ${remedy}`);
  }

  /** Reads what others have added, and says how a run would start from there. */
  async runSpec(accountId = this.record.accountId): Promise<RunSpec> {
    await this.history.catchUp();
    if (this.history.elsewhere) await sleep(LET_GO_MS).then(() => this.history.catchUp());
    const obstacle = this.obstacle();
    if (obstacle) throw obstacle;
    this.hideRewoundRows();
    this.#restoreMemory(await this.excerpts());
    const { cwd, level, model, effort, begun, engineSessionId, engine, worktreeOf } = this.record;
    const resume = (begun && engineSessionId) || undefined;
    if (resume && this.history.elsewhere) {
      throw new ReinsError(
        'conflict',
        'This session is open in a terminal or another program. Close it there, then resume the queue.',
      );
    }
    if (resume) this.#restoredPath(resume);
    return {
      cwd: realFolder(cwd),
      trusted: trustIn(this.stores.appdata, cwd) === true,
      settings: { level, model, effort },
      account: this.stores.accounts.credentials(engine, accountId),
      tools: this.stores.toolsFor(worktreeOf ?? cwd),
      resume,
    };
  }

  async excerpts(): Promise<Excerpts> {
    const transcripts = await this.history.ready();
    return new Excerpts(this.timelines.of(), transcripts, (id) => this.#restoredPath(id));
  }

  /** Goes on in a copy whose rows are here already. Without one, the next run starts afresh. */
  continueIn(copy: string | undefined): void {
    this.stores.appdata.transaction(() => {
      this.stores.records.addSegment(this.sessionId, copy);
      if (copy) this.history.current?.skipToEnd();
    });
  }

  /** Completes the last rewind, also where a crash or a full disk came between its two commits. */
  hideRewoundRows(): void {
    const { rewind } = this.record;
    const row = rewind?.rowId && this.timelines.of().shown(rewind.rowId);
    if (row) this.timelines.of().markRewound(rewind.number, row.position);
  }

  /** A session that has run in Reins stays resumable, whatever its engine sweeps. */
  keepTranscript(id = this.record.engineSessionId): void {
    const path = this.#path(id);
    if (id && path) this.stores.keeper.keep(id, this.history.transcripts?.perishable(path) ?? []);
  }

  /** From here on Reins's own run writes this conversation. */
  bindSegment(engineSessionId: string): void {
    this.history.readNow();
    const { record } = this;
    // The engine has started afresh on a command of its own, such as Claude's `/new`.
    if (record.begun && record.engineSessionId !== engineSessionId)
      this.#tellOfClearing(engineSessionId);
    this.stores.records.bindSegment(record, engineSessionId);
    this.history.current?.acknowledge();
  }

  /** Reads all of its transcripts, and brings up to date what is kept of them. */
  async readAll(between: (bytesLeft: number) => Promise<void>): Promise<void> {
    await this.history.readAll(between);
    if (this.stores.keeper.has(this.record.engineSessionId ?? '')) this.keepTranscript();
  }

  /** `/clear` needs no engine: the next run starts a new segment. This commit is its proof. */
  async clear(queueId: string): Promise<void> {
    // What the transcript holds belongs before the command.
    await this.history.catchUp();
    const entry = this.outbox.get(queueId);
    if (entry.state !== 'stored' || entry.held || !isClear(entry.text)) return;
    this.stores.appdata.transaction(() => {
      this.deliver(entry);
      this.#tellOfClearing(entry.operationId);
      this.stores.records.addSegment(this.sessionId);
      this.update({ context: null, rewind: null });
    });
  }

  /**
   * Once a run has ended: reads its transcript to the end, looks up every message in flight, and
   * closes the rows left open. Says whether work was cut short.
   */
  async reconcile({
    released,
    crashed,
  }: {
    released: boolean;
    crashed: boolean;
  }): Promise<boolean> {
    this.timelines.interrupt();
    const unrecorded = await this.#meaningOfAbsence(released, crashed);
    const inFlight = this.outbox.entries().filter(({ state }) => state === 'dispatched');
    const missing = inFlight.filter(({ operationId }) => !this.timelines.of().head(operationId));
    const suspects = possibleOwners(missing, this.history.current?.progress.ambiguousText);
    for (const entry of inFlight) {
      let found = missing.includes(entry) ? unrecorded : 'recorded';
      if (found === 'ambiguous' && !suspects.includes(entry)) found = 'absent';
      const { state, reason } = afterLookup(found);
      if (state === 'delivered') this.deliver(entry);
      else this.outbox.mark(entry.queueId, state, reason);
    }
    this.edited.clear();
    const hadOpenRows = this.timelines.close();
    this.keepTranscript();
    return hadOpenRows || (this.history.current?.progress.turn ?? 'finished') !== 'finished';
  }

  async #meaningOfAbsence(released: boolean, crashed: boolean): Promise<Lookup> {
    try {
      await this.history.readEndOfRun(crashed);
      if (this.history.current?.isUnreadable) return 'unreadable';
      if (this.record.begun && !this.#path()) return 'unreadable';
      if (!released) return 'still-writing';
      return this.history.current?.progress.ambiguous ? 'ambiguous' : 'absent';
    } catch (error) {
      // Reins's own disk failing says nothing of the message: it is looked up again later.
      if (error instanceof ReinsError) throw error;
      return 'unreadable';
    }
  }

  #tellOfClearing(causeId: string): void {
    this.notice('cleared', 'The agent starts afresh from here.', `${causeId}:cleared`);
  }

  /** A new message, whoever sent it, ends the chance to undo a rewind. */
  #noteMessage(rowId: string): void {
    const { begun, engineSessionId, rewind } = this.record;
    // While the present segment has no id, a terminal has added the message to an earlier one.
    if (!begun && engineSessionId) this.stores.records.beginSegment(this.sessionId);
    if (rewind && !this.timelines.of().head(rowId)) this.update({ rewind: null });
  }

  /**
   * A rewind in Reins 0.1.0 could start the agent afresh while earlier messages stayed on screen.
   * Such a session goes on in a conversation that holds them all.
   */
  #restoreMemory(excerpts: Excerpts): void {
    const { begun, engineSessionId, running } = this.record;
    const { transcripts, elsewhere } = this.history;
    if (running || elsewhere || !transcripts?.join) return;
    const current = begun && engineSessionId ? { engineSessionId } : undefined;
    try {
      const last = current ?? excerpts.shownBefore();
      const whole = last ? excerpts.withEarlier(last) : [];
      if (whole[0] !== current) this.continueIn(excerpts.join(whole));
    } catch (error) {
      if (!(error instanceof ReinsError) || error.code !== 'not-found') throw error;
      const text = 'The agent does not remember the start of this session: its transcript is gone.';
      this.notice('error', text, 'start-forgotten');
    }
  }

  /** The file of a conversation, unless it is gone or empty. */
  #path(id = this.record.engineSessionId): string | undefined {
    const path = id && this.history.transcripts?.locate(id);
    return path && statSync(path, { throwIfNoEntry: false })?.size ? path : undefined;
  }

  #restoredPath(id: string): string | undefined {
    if (!this.#path(id)) this.stores.keeper.restore(id);
    return this.#path(id);
  }
}

export function noSuchSession(sessionId: string): never {
  throw new ReinsError('not-found', `There is no session ${sessionId}. See \`reins ls\`.`);
}
