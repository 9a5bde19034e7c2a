import { randomUUID } from 'node:crypto';
import { ReinsError } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { OutboxEntry, OutboxState, Receipt } from '../../protocol/messages.ts';
import type { ImageRef } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';

/** Worded as the index on it is, so that SQLite uses that. */
export const UNDELIVERED = "state NOT IN ('delivered', 'removed')";

export type NewEntry = Pick<
  OutboxEntry,
  'operationId' | 'text' | 'images' | 'queue' | 'resends' | 'by'
> & { origin?: string };

/** One session's messages, from the receipt on. Every change is on disk when its method returns. */
export class Outbox {
  readonly #db: Database;
  readonly #sessionId: string;

  constructor(appdata: Database, sessionId: string) {
    this.#db = appdata;
    this.#sessionId = sessionId;
  }

  static sessionOf(appdata: Database, queueId: string): string | undefined {
    const sql = 'SELECT sessionId FROM outbox WHERE queueId = ?';
    return appdata.get<{ sessionId: string }>(sql, queueId)?.sessionId;
  }

  /** Of all sessions' messages, the texts that hold a word. */
  static textsHolding(appdata: Database, word: string): string[] {
    const sql = "SELECT text FROM outbox WHERE state != 'removed' AND instr(text, ?)";
    return appdata.all<{ text: string }>(sql, word).map(({ text }) => text);
  }

  /** Those that are neither delivered nor removed, in the order of sending. */
  entries(): OutboxEntry[] {
    const sql = `SELECT * FROM outbox WHERE sessionId = ? AND ${UNDELIVERED} ORDER BY rank`;
    return this.#db.all<Stored>(sql, this.#sessionId).map(toEntry);
  }

  get(queueId: string): OutboxEntry {
    const stored = this.#db.get<Stored>('SELECT * FROM outbox WHERE queueId = ?', queueId);
    return toEntry(stored ?? noSuchMessage(queueId));
  }

  find(operationId: string): OutboxEntry | undefined {
    const sql = 'SELECT * FROM outbox WHERE operationId = ? AND sessionId = ?';
    const stored = this.#db.get<Stored>(sql, operationId, this.#sessionId);
    return stored && toEntry(stored);
  }

  add({ operationId, text, images, queue, resends, by, origin }: NewEntry): Receipt {
    requireContent(text, images);
    const { count, last } = this.#db.get<{ count: number; last: number | null }>(
      `SELECT count(*) AS count, max(rank) AS last FROM outbox
       WHERE sessionId = ? AND ${UNDELIVERED}`,
      this.#sessionId,
    ) ?? { count: 0 };
    if (count >= limits.outboxEntries) {
      throw new ReinsError('too-large', `This session has ${count} messages waiting already.`);
    }
    const queueId = randomUUID();
    this.#db.run(
      `INSERT INTO outbox
         (queueId, operationId, sessionId, rank, queue, resends, author, origin, images, text)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      queueId,
      operationId,
      this.#sessionId,
      (last ?? 0) + 1,
      Number(queue),
      resends ?? null,
      by ?? null,
      origin ?? null,
      JSON.stringify(images),
      text,
    );
    return { queueId, operationId };
  }

  mark(queueId: string, state: OutboxState, reason?: string): void {
    const sql = 'UPDATE outbox SET state = ?, reason = ? WHERE queueId = ?';
    this.#db.run(sql, state, reason ?? null, queueId);
  }

  /** Includes the messages in flight, since any of them may come back. */
  setHeld(held: boolean): void {
    const sql = `UPDATE outbox SET held = ? WHERE sessionId = ? AND ${UNDELIVERED}`;
    this.#db.run(sql, Number(held), this.#sessionId);
  }

  edit(queueId: string, text: string, by: string | undefined): void {
    requireContent(text, this.#expect(queueId, ['stored']).images);
    this.#db.run(
      'UPDATE outbox SET text = ?, author = ? WHERE queueId = ?',
      text,
      by ?? null,
      queueId,
    );
  }

  move(queueId: string, before: string | null): void {
    this.#expect(queueId, ['stored']);
    if (before === queueId) return;
    const order = this.entries().map((entry) => entry.queueId);
    order.splice(order.indexOf(queueId), 1);
    const index = before === null ? order.length : order.indexOf(before);
    if (index < 0) throw new ReinsError('conflict', `Message ${before} is not in this queue.`);
    this.#db.transaction(() => {
      for (const [rank, id] of order.toSpliced(index, 0, queueId).entries()) {
        this.#db.run('UPDATE outbox SET rank = ? WHERE queueId = ?', rank, id);
      }
    });
  }

  /** Puts a message ahead of all that are queued or held. */
  expedite(queueId: string): void {
    const firstQueued = this.entries().find(
      (entry) => entry.state === 'stored' && (entry.queue || entry.held),
    );
    this.#db.transaction(() => {
      this.move(queueId, firstQueued?.queueId ?? queueId);
      this.#db.run('UPDATE outbox SET queue = 0, held = 0 WHERE queueId = ?', queueId);
    });
  }

  remove(queueId: string): void {
    this.#expect(queueId, ['stored', 'refused', 'unknown', 'removed']);
    this.mark(queueId, 'removed');
  }

  resend(queueId: string, operationId: string): Receipt {
    const first = this.#expect(queueId, ['refused', 'unknown']);
    return this.#db.transaction(() => {
      this.mark(queueId, 'removed');
      return this.add({ ...first, operationId, resends: first.operationId });
    });
  }

  /**
   * The person's message that the last one here goes back to, and how many messages agents have
   * sent for it.
   */
  chain(): { origin: string; length: number } {
    const sql = `SELECT coalesce(origin, operationId) AS origin FROM outbox
      WHERE sessionId = ? AND state IN ('dispatched', 'delivered') ORDER BY rowid DESC LIMIT 1`;
    const origin =
      this.#db.get<{ origin: string }>(sql, this.#sessionId)?.origin ?? this.#sessionId;
    return { origin, length: this.#db.all('SELECT 1 FROM outbox WHERE origin = ?', origin).length };
  }

  /** Puts another session's waiting messages at the end of this queue, under their own ids. */
  takeFrom(other: string): void {
    for (const { queueId } of new Outbox(this.#db, other)
      .entries()
      .filter(({ state }) => state === 'stored')) {
      this.#db.run(
        `INSERT OR IGNORE INTO images
         SELECT ?1, imageId, mediaType, bytes FROM images
         WHERE sessionId = ?2 AND instr((SELECT images FROM outbox WHERE queueId = ?3), imageId)`,
        this.#sessionId,
        other,
        queueId,
      );
      this.#db.run(
        'UPDATE outbox SET sessionId = ?, held = 0, queue = 1 WHERE queueId = ?',
        this.#sessionId,
        queueId,
      );
      this.move(queueId, null);
    }
  }

  #expect(queueId: string, states: OutboxState[]): OutboxEntry {
    const entry = this.get(queueId);
    if (states.includes(entry.state)) return entry;
    throw new ReinsError('conflict', `That cannot be done: the message ${WHERE[entry.state]}.`);
  }
}

const WHERE: Record<OutboxState, string> = {
  stored: 'is still waiting to be sent',
  dispatched: 'is already with the agent',
  delivered: 'has already been delivered',
  unknown: 'may have been delivered; resend or discard it',
  refused: 'was refused; resend or discard it',
  removed: 'has been removed',
};

interface Stored extends Pick<OutboxEntry, 'queueId' | 'operationId' | 'text' | 'state'> {
  queue: number;
  held: number;
  images: string;
  reason: string | null;
  resends: string | null;
  author: string | null;
}

function toEntry(stored: Stored): OutboxEntry {
  const { queueId, operationId, text, state } = stored;
  return {
    queueId,
    operationId,
    text,
    state,
    images: JSON.parse(stored.images) as ImageRef[],
    queue: stored.queue === 1,
    held: stored.held === 1,
    reason: stored.reason ?? undefined,
    resends: stored.resends ?? undefined,
    by: stored.author ?? undefined,
  };
}

function requireContent(text: string, images: ImageRef[]): void {
  if (!text.trim() && images.length === 0) {
    throw new ReinsError('invalid-params', 'The message is empty.');
  }
}

export function noSuchMessage(queueId: string): never {
  throw new ReinsError('not-found', `There is no message ${queueId}.`);
}
