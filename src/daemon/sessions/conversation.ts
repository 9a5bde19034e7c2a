import { randomUUID } from 'node:crypto';
import type { Engine, RowFact, RunSpec, Transcripts } from '../../engines/engine.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { OutboxEntry } from '../../protocol/messages.ts';
import type { ContentOf } from '../../protocol/rows.ts';
import { Follower } from '../history/follower.ts';
import { afterLookup, type Lookup } from '../outbox/decisions.ts';
import { Outbox } from '../outbox/outbox.ts';
import type { Database } from '../store/database.ts';
import { Timelines } from '../timeline/timelines.ts';
import { realFolder } from '../workspace/paths.ts';
import { trustIn } from '../workspace/projects.ts';
import type { SessionRecord, SessionRecords } from './records.ts';

export interface Stores {
  appdata: Database;
  timeline: Database;
  records: SessionRecords;
}

/** All that is stored of one session: its record, outbox and rows, held to the engine's record. */
export class Conversation {
  readonly sessionId: string;
  readonly engine: Engine;
  readonly stores: Stores;
  readonly outbox: Outbox;
  readonly timelines: Timelines;
  #transcripts: Transcripts | undefined;
  #follower: Follower | undefined;

  constructor(sessionId: string, engine: Engine, stores: Stores) {
    this.sessionId = sessionId;
    this.engine = engine;
    this.stores = stores;
    this.outbox = new Outbox(stores.appdata, sessionId);
    this.timelines = new Timelines(stores.timeline, sessionId);
  }

  get record(): SessionRecord {
    return this.stores.records.find(this.sessionId) ?? noSuchSession(this.sessionId);
  }

  update(changes: Parameters<SessionRecords['update']>[1]): void {
    this.stores.records.update(this.sessionId, changes);
  }

  /** Changes a timeline. A `user` row with the id of an operation is that message's proof. */
  apply(fact: RowFact): void {
    const isMessage = fact.type === 'row' && fact.row.kind === 'user' && !fact.subagent;
    const entry = isMessage && this.outbox.find(fact.row.id);
    if (isMessage && !this.record.begun) this.stores.records.beginSegment(this.sessionId);
    if (entry) this.deliver(entry);
    else this.timelines.apply(fact);
  }

  deliver(entry: OutboxEntry): void {
    const { queueId, operationId, text, images, state } = entry;
    const row = { id: operationId, kind: 'user', status: 'done', operationId, text } as const;
    this.timelines.of().put(images.length > 0 ? { ...row, images } : row);
    if (state !== 'delivered') this.outbox.mark(queueId, 'delivered');
  }

  notice(topic: ContentOf<'notice'>['topic'], text: string, id: string = randomUUID()): void {
    this.timelines.of().put({ id, kind: 'notice', status: 'done', topic, text });
  }

  /** Reads what others have added, and says how a run would start from there. */
  async runSpec(): Promise<RunSpec> {
    const follower = await this.#caughtUp();
    const { cwd, level, model, effort, begun } = this.record;
    if (begun && !follower?.exists()) {
      const gone = `${this.engine.info.label}'s transcript of this session is gone`;
      throw new ReinsError('not-found', `${gone}, so it cannot go on. Start a new session.`);
    }
    follower?.acknowledge();
    return {
      cwd: realFolder(cwd),
      trusted: trustIn(this.stores.appdata, cwd) === true,
      settings: { level, model, effort },
      resume: begun ? follower?.engineSessionId : undefined,
    };
  }

  readTranscript(): void {
    this.#follow()?.readNow();
  }

  /** `/clear` needs no engine: the next run starts a new segment. This commit is its proof. */
  clear(entry: OutboxEntry): void {
    this.stores.appdata.transaction(() => {
      this.deliver(entry);
      this.notice('cleared', 'The agent starts afresh from here.', `${entry.operationId}:cleared`);
      this.stores.records.addSegment(this.sessionId);
    });
  }

  /**
   * Once a run has ended: reads its transcript to the end, looks up every message in flight, and
   * closes the rows left open. Says whether work was cut short.
   */
  async reconcile(released: boolean): Promise<boolean> {
    this.timelines.interrupt();
    const unrecorded = await this.#meaningOfAbsence(released);
    for (const entry of this.outbox.entries().filter(({ state }) => state === 'dispatched')) {
      const found = this.timelines.of().head(entry.operationId) ? 'recorded' : unrecorded;
      const { state, reason } = afterLookup(found);
      if (state === 'delivered') this.deliver(entry);
      else this.outbox.mark(entry.queueId, state, reason);
    }
    const hadOpenRows = this.timelines.close();
    return hadOpenRows || this.#follow()?.progress.unfinished === true;
  }

  async #meaningOfAbsence(released: boolean): Promise<Lookup> {
    try {
      const follower = await this.#caughtUp();
      if (this.record.begun && !follower?.exists()) return 'unreadable';
      if (!released) return 'still-writing';
      return follower?.progress.ambiguous ? 'ambiguous' : 'absent';
    } catch (error) {
      // Reins's own disk failing says nothing of the message: it is looked up again later.
      if (error instanceof ReinsError) throw error;
      return 'unreadable';
    }
  }

  async #caughtUp(): Promise<Follower | undefined> {
    this.#transcripts ??= await this.engine.transcripts();
    const follower = this.#follow();
    if (follower?.exists()) await follower.catchUp();
    return follower;
  }

  #follow(): Follower | undefined {
    const [{ engineSessionId }, transcripts] = [this.record, this.#transcripts];
    if (!engineSessionId || !transcripts) return undefined;
    if (this.#follower?.engineSessionId !== engineSessionId) {
      const sink = { db: this.stores.timeline, apply: (fact: RowFact) => this.apply(fact) };
      this.#follower = new Follower({ engineSessionId, transcripts }, sink);
    }
    return this.#follower;
  }
}

export function noSuchSession(sessionId: string): never {
  throw new ReinsError('not-found', `There is no session ${sessionId}. See \`reins ls\`.`);
}
