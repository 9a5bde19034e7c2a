import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import {
  READER_VERSION,
  type NameList,
  type Engine,
  type Transcripts,
} from '../../engines/engine.ts';
import { log, logFailure } from '../../platform/log.ts';
import type { Stores } from '../sessions/conversation.ts';
import type { SessionRecord } from '../sessions/records.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { StorageError } from '../store/storage-error.ts';
import { describe, hasMessageSince } from './describe.ts';
import { FolderWatch } from './folder-watch.ts';
import type { Indexer } from './indexer.ts';

const FILES_PER_STEP = 100;
const GATHER_MS = 20;
const RETRY_MS = 5000;
/** A terminal that is killed writes nothing, so the ones that are open are asked after. */
const CHECK_WRITERS_MS = 1000;

interface Origin {
  engine: Engine;
  transcripts: Transcripts;
}

interface File extends Origin {
  path: string;
  id: string;
  size: number;
  changedAt: number;
}

/** Finds the sessions that terminals have run, and notices when any transcript changes. */
export class Discovery {
  readonly #sessions: Sessions;
  readonly #stores: Stores;
  readonly #indexer: Indexer;
  readonly #watches = new Map<string, FolderWatch>();
  readonly #changed = new Map<string, Origin>();
  /** The lists of names that have changed, and each list as it was last taken. */
  readonly #renamed = new Set<NameList>();
  readonly #takenNames = new Map<string, ReturnType<NameList['read']>>();
  #work: Promise<void>;
  #gathering: NodeJS.Timeout | undefined;
  #checking: NodeJS.Timeout | undefined;
  #retrying: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(sessions: Sessions, stores: Stores, indexer: Indexer) {
    this.#sessions = sessions;
    this.#stores = stores;
    this.#indexer = indexer;
    this.#work = this.#scan().catch(logFailure('Looking for sessions failed'));
    // An added account may bring a folder of its own.
    stores.accounts.news.subscribe(() => {
      this.#work = this.#work
        .then(() => this.#scan())
        .catch(logFailure('Looking for sessions failed'));
    });
    sessions.onChange(() => {
      this.#checking ??= setTimeout(() => this.#checkWriters(), CHECK_WRITERS_MS);
    });
  }

  /** Resolves once every change that the system has reported is in the list. */
  settle(): Promise<void> {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    this.#work = this.#work
      .then(() => this.#takeChanges())
      .catch(logFailure('Looking for sessions failed'));
    return this.#work;
  }

  close(): void {
    this.#closed = true;
    for (const watch of this.#watches.values()) watch.close();
    clearTimeout(this.#checking);
    clearTimeout(this.#retrying);
  }

  async #scan(): Promise<void> {
    const origins = await Promise.all(
      this.#sessions.engines.map(async (engine) => ({
        engine,
        transcripts: await engine.transcripts(),
      })),
    );
    for (const origin of this.#closed ? [] : origins) {
      const { folders, names } = origin.transcripts;
      for (const folder of folders) this.#watch(folder, (path) => this.#changed.set(path, origin));
      if (!names) continue;
      const beside = { path: dirname(names.path), depth: 0 };
      this.#watch(beside, (path) => path === names.path && this.#renamed.add(names));
    }
    await this.#takeChanges();
  }

  /** `note` gives something truthy for a file whose change matters. */
  #watch(folder: Transcripts['folders'][number], note: (path: string) => unknown): void {
    if (this.#watches.has(folder.path)) return;
    const watch = new FolderWatch(folder, (path) => {
      if (note(path)) this.#gathering ??= setTimeout(() => void this.settle(), GATHER_MS);
    });
    this.#watches.set(folder.path, watch);
  }

  async #takeChanges(): Promise<void> {
    const { records } = this.#stores;
    const sources = new Set(this.#changed.values().map(({ transcripts }) => transcripts));
    const files = [...this.#changed].flatMap(([path, origin]) => this.#ifChanged(path, origin));
    this.#changed.clear();
    files.sort((a, b) => b.changedAt - a.changedAt);

    const touched = new Set<string>();
    for (let from = 0; from < files.length && !this.#closed; from += FILES_PER_STEP) {
      await Promise.allSettled(this.#stores.forking);
      try {
        for (const id of this.#takeAll(files.slice(from, from + FILES_PER_STEP))) touched.add(id);
      } catch (error) {
        if (!(error instanceof StorageError)) throw error;
        for (const file of files.slice(from)) this.#changed.set(file.path, file);
        this.#tryAgainLater(error);
        break;
      }
      await yieldToRequests();
    }
    const renamed = [...this.#renamed];
    for (const names of renamed) {
      await this.#takeNames(names).catch((error: unknown) => {
        if (!(error instanceof StorageError)) throw error;
        this.#renamed.add(names);
        this.#tryAgainLater(error);
      });
    }
    if (this.#closed) return;
    const open = [...sources].flatMap((transcripts) => [...transcripts.openElsewhere()]);
    const inTerminals = new Set(open.flatMap((id) => records.sessionOf(id) ?? []));
    for (const sessionId of touched.union(inTerminals)) {
      if (inTerminals.has(sessionId) || this.#sessions.isLoaded(sessionId))
        await this.#sessions.refresh(sessionId);
      else this.#sessions.announce(sessionId);
    }
    this.#indexer.wake();
  }

  /** A file is noted as seen only once its session is stored. */
  #takeAll(files: File[]): string[] {
    const { appdata, timeline } = this.#stores;
    return timeline.transaction(() =>
      appdata.transaction(() => files.flatMap((file) => this.#take(file))),
    );
  }

  /** The system reports a change only once, so one that could not be stored must not be dropped. */
  #tryAgainLater(error: unknown): void {
    log.error('Looking for sessions failed', { error });
    clearTimeout(this.#retrying);
    this.#retrying = setTimeout(() => void this.settle(), RETRY_MS).unref();
  }

  async #takeNames(list: NameList): Promise<void> {
    const { records } = this.#stores;
    this.#renamed.delete(list);
    const before = this.#takenNames.get(list.path);
    const names = list.read();
    const changed = [...names].filter(([id, { text }]) => before?.get(id)?.text !== text);
    for (const [index, [id, title]] of changed.entries()) {
      if (index % FILES_PER_STEP === 0) await yieldToRequests();
      if (this.#closed) return;
      if (records.retitle(id, title)) this.#sessions.announce(records.sessionOf(id) ?? '');
    }
    this.#takenNames.set(list.path, names);
  }

  #ifChanged(path: string, origin: Origin): File | [] {
    const id = origin.transcripts.idOf(path);
    const stats = id && statSync(path, { throwIfNoEntry: false });
    if (!stats || this.#closed) return [];
    const file = { ...origin, path, id, size: stats.size, changedAt: Math.floor(stats.mtimeMs) };
    const sql = 'SELECT 1 FROM files WHERE path = ? AND size = ? AND changedAt = ? AND reader = ?';
    return this.#stores.timeline.get(sql, path, file.size, file.changedAt, READER_VERSION)
      ? []
      : file;
  }

  #take(file: File): string | [] {
    const { timeline, records } = this.#stores;
    const { engine, path, id, size, changedAt } = file;
    const known = records.find(records.sessionOf(id) ?? '');
    const isSkipped = known?.running || records.wasDeleted(id);
    const sessionId = (isSkipped ? undefined : this.#discover(file, known)) ?? known?.sessionId;
    if (sessionId && !known)
      records.update(sessionId, {
        accountId: this.#stores.accounts.holding(engine.info.engine, path),
      });
    timeline.run(
      'REPLACE INTO files (path, size, changedAt, unreadIn, reader) VALUES (?, ?, ?, ?, ?)',
      path,
      size,
      changedAt,
      sessionId ?? null,
      READER_VERSION,
    );
    return sessionId ?? [];
  }

  /** Creates or updates the session of a transcript that holds a conversation. */
  #discover(file: File, known: SessionRecord | undefined): string | undefined {
    const { timeline, records } = this.#stores;
    const description = describe(file);
    if (!description) return undefined;
    // No record is newer than its file, whatever the clock of another computer said.
    const changedAt = Math.min(description.lastRecordAt ?? Infinity, file.changedAt);
    const engine = file.engine.info.engine;
    const sessionId = records.discover({
      ...description,
      engine,
      engineSessionId: file.id,
      changedAt,
    });
    if (known?.archived && hasMessageSince(file, known.updatedAt))
      records.update(sessionId, { archived: false });
    // Reins 0.1.0 dated a session by the time of its file.
    const sql = 'SELECT 1 FROM files WHERE path = ? AND changedAt = ?';
    if (known?.engineSessionId === file.id && timeline.get(sql, file.path, known.updatedAt))
      records.update(sessionId, { updatedAt: changedAt });
    return sessionId;
  }

  #checkWriters(): void {
    this.#checking = undefined;
    for (const sessionId of this.#closed ? [] : this.#sessions.openElsewhere())
      void this.#sessions.refresh(sessionId);
  }
}
