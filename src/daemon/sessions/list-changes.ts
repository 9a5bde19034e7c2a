import { hash, randomUUID } from 'node:crypto';
import type { Result } from '../../protocol/methods.ts';
import type { Session } from '../../protocol/sessions.ts';
import type { Sessions } from './sessions.ts';

/** Knows which sessions changed when, so that a client that reconnects needs only those. */
export class ListChanges {
  readonly #sessions: Sessions;
  /** A mark from an earlier daemon means nothing. */
  readonly #instance = randomUUID().slice(0, 8);
  readonly #last = new Map<string, { revision: number; deleted: boolean; digest?: string }>();
  #revision = 0;

  /** `tell` gets each summary that differs from the last of its session. */
  constructor(sessions: Sessions, tell: (summary: Session) => void) {
    this.#sessions = sessions;
    sessions.onChange((changed) => {
      const summary = changed.summary();
      const digest = hash('sha1', JSON.stringify(summary), 'base64');
      if (this.#last.get(changed.sessionId)?.digest === digest) return;
      this.#last.set(changed.sessionId, { revision: ++this.#revision, deleted: false, digest });
      tell(summary);
    });
    sessions.onDelete((sessionId) =>
      this.#last.set(sessionId, { revision: ++this.#revision, deleted: true }),
    );
  }

  list(sessionIds: string[] | undefined, since = ''): Result<'session.list'> {
    const mark = `${this.#instance} ${this.#revision}`;
    const [instance, revision] = since.split(' ');
    if (sessionIds || instance !== this.#instance)
      return { sessions: this.#sessions.list(sessionIds), mark };
    const later = [...this.#last].filter(([, change]) => change.revision > Number(revision));
    const idsOf = (deleted: boolean): string[] =>
      later.flatMap(([id, change]) => (change.deleted === deleted ? id : []));
    return { sessions: this.#sessions.list(idsOf(false)), deleted: idsOf(true), mark };
  }
}
