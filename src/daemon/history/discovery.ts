import { statSync } from 'node:fs';
import { setImmediate as yieldToRequests } from 'node:timers/promises';
import {
  READER_VERSION,
  type Description,
  type Engine,
  type Transcripts,
} from '../../engines/engine.ts';
import { log, logFailure } from '../../platform/log.ts';
import type { Stores } from '../sessions/conversation.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { FolderWatch } from './folder-watch.ts';
import type { Indexer } from './indexer.ts';
import { isWhole, linesFrom, linesNearEdges } from './lines.ts';
import { openTranscript } from './transcript-file.ts';

const FILES_PER_STEP = 100;
/** A first message that is not among these lines gives no title, and so no session. */
const MOST_FIRST_LINES = 500;
const GATHER_MS = 20;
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
  #work: Promise<void>;
  #gathering: NodeJS.Timeout | undefined;
  #checking: NodeJS.Timeout | undefined;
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
  }

  async #scan(): Promise<void> {
    const origins = await Promise.all(
      this.#sessions.engines.map(async (engine) => ({
        engine,
        transcripts: await engine.transcripts(),
      })),
    );
    for (const origin of this.#closed ? [] : origins) {
      for (const folder of origin.transcripts.folders) {
        if (this.#watches.has(folder.path)) continue;
        this.#watches.set(
          folder.path,
          new FolderWatch(folder, (path) => {
            this.#changed.set(path, origin);
            this.#gathering ??= setTimeout(() => void this.settle(), GATHER_MS);
          }),
        );
      }
    }
    await this.#takeChanges();
  }

  async #takeChanges(): Promise<void> {
    const { appdata, timeline, records } = this.#stores;
    const origins = new Set(this.#changed.values());
    const files = [...this.#changed].flatMap(([path, origin]) => this.#ifChanged(path, origin));
    this.#changed.clear();
    files.sort((a, b) => b.changedAt - a.changedAt);

    const touched = new Set<string>();
    for (let from = 0; from < files.length && !this.#closed; from += FILES_PER_STEP) {
      await Promise.allSettled(this.#stores.forking);
      // A file is noted as seen only once its session is stored.
      const step = files.slice(from, from + FILES_PER_STEP);
      timeline
        .transaction(() => appdata.transaction(() => step.flatMap((file) => this.#take(file))))
        .forEach((id) => touched.add(id));
      await yieldToRequests();
    }
    if (this.#closed) return;
    const open = [...origins].flatMap(({ transcripts }) => [...transcripts.openElsewhere()]);
    const inTerminals = new Set(open.flatMap((id) => records.sessionOf(id) ?? []));
    for (const sessionId of touched.union(inTerminals)) {
      if (inTerminals.has(sessionId) || this.#sessions.isLoaded(sessionId))
        await this.#sessions.refresh(sessionId);
      else this.#sessions.announce(sessionId);
    }
    this.#indexer.wake();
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
    const description = known?.running || records.wasDeleted(id) ? undefined : describe(file);
    const sessionId = description
      ? records.discover({
          ...description,
          engine: engine.info.engine,
          engineSessionId: id,
          changedAt,
        })
      : known?.sessionId;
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

  #checkWriters(): void {
    this.#checking = undefined;
    for (const sessionId of this.#closed ? [] : this.#sessions.openElsewhere())
      void this.#sessions.refresh(sessionId);
  }
}

export function describe({
  path,
  transcripts,
}: Pick<File, 'path' | 'transcripts'>): Description | undefined {
  try {
    using bytes = openTranscript(path, transcripts);
    return transcripts.describe(bytes.firstLine, {
      first: linesFrom(bytes, 0).take(MOST_FIRST_LINES).filter(isWhole),
      holding: (text) => linesNearEdges(bytes, text).filter(isWhole),
    });
  } catch (error) {
    log.warn('A transcript cannot be read', { path, error });
    return undefined;
  }
}
