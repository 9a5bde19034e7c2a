import { ReinsError } from '../../protocol/errors.ts';
import type { OpenSession } from './session.ts';

/** How many sessions stay in memory only because they were used lately. */
const MOST_RECENT = 50;

/** The sessions that are in memory: those that are held, busy, or among the most recently used. */
export class LoadedSessions {
  readonly #create: (sessionId: string) => OpenSession;
  readonly #sessions = new Map<string, OpenSession>();
  readonly #holds = new Map<string, number>();
  /** The least recently used comes first. */
  readonly #recent = new Set<string>();

  constructor(create: (sessionId: string) => OpenSession) {
    this.#create = create;
  }

  all(): OpenSession[] {
    return [...this.#sessions.values()];
  }

  find(sessionId: string): OpenSession | undefined {
    return this.#sessions.get(sessionId);
  }

  /** For background work, which holds a session and must not push others out. */
  load(sessionId: string): OpenSession {
    const session = this.#sessions.get(sessionId) ?? this.#create(sessionId);
    this.#sessions.set(sessionId, session);
    return session;
  }

  /** Loads a session, and makes it the most recently used. */
  use(sessionId: string): OpenSession {
    const session = this.load(sessionId);
    this.#recent.delete(sessionId);
    this.#recent.add(sessionId);
    const [oldest = sessionId] = this.#recent;
    if (this.#recent.size > MOST_RECENT) {
      this.#recent.delete(oldest);
      this.unloadIfUnused(oldest);
    }
    return session;
  }

  /** Keeps a session in memory, once it is loaded, until the result is disposed of. */
  hold(sessionId: string): Disposable {
    this.#holds.set(sessionId, (this.#holds.get(sessionId) ?? 0) + 1);
    return {
      [Symbol.dispose]: () => {
        const left = (this.#holds.get(sessionId) ?? 1) - 1;
        if (left > 0) this.#holds.set(sessionId, left);
        else this.#holds.delete(sessionId);
        this.unloadIfUnused(sessionId);
      },
    };
  }

  unloadIfUnused(sessionId: string): void {
    if (this.#holds.has(sessionId) || this.#recent.has(sessionId)) return;
    const session = this.#sessions.get(sessionId);
    if (!session || isBusy(session)) return;
    this.unload(sessionId, new ReinsError('conflict', 'This session was closed. Open it again.'));
  }

  /** Any reading of its transcripts that is under way fails with `reason`. */
  unload(sessionId: string, reason: Error): void {
    this.#sessions.get(sessionId)?.conversation.history.close(reason);
    this.#sessions.delete(sessionId);
    this.#recent.delete(sessionId);
  }
}

/** It knows something that is not on disk. */
function isBusy({ runner, conversation }: OpenSession): boolean {
  return Boolean(runner.activity ?? runner.fault) || conversation.history.elsewhere;
}
