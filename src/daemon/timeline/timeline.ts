import { ReinsError } from '../../protocol/errors.ts';
import type { Part, Row, RowContent } from '../../protocol/rows.ts';
import type { Change, HistoryMark, Page, Step } from '../../protocol/timeline.ts';
import { PIECE_LENGTH } from './body-store.ts';
import {
  HEAD_LENGTH,
  partsOf,
  pieceOf,
  split,
  streamedPart,
  withAppended,
  type WholeRow,
} from './heads.ts';
import type { MissingRow } from './insert-rows.ts';
import { reviseBy } from './revise.ts';
import type { RowOrigins } from './row-origins.ts';
import type { Counters, OlderRow, RowStore, Span, Withdrawal } from './row-store.ts';

/** Streamed text takes revisions that are not stored. After a crash, this skips past them all. */
const UNSTORED_REVISIONS = 10_000_000;

/** A page is worth sending once it fills a screen, without waiting for more to be read. */
const FEWEST_PAGE_ROWS = 30;
/** More changes than this at once are sent as one snapshot. */
const MOST_SINGLE_CHANGES = 40;

export type Watcher = (change: Change) => void;

/** The rows of one session or subagent: history on disk, and the overlay of running rows. */
export class Timeline {
  /** Its transcript holds older rows that have not been read yet. */
  hasUnread = false;
  readonly #store: RowStore;
  readonly #watchers = new Set<Watcher>();
  #overlay = new Map<string, WholeRow>();
  /** Positions kept for rows that are known to be coming. */
  #reserved = new Map<string, number>();
  #counters: Counters;
  /** During a transaction, what watchers are to be told once it has committed. */
  #unpublished: Change[] | undefined;

  constructor(store: RowStore) {
    this.#store = store;
    this.#counters = store.counters();
    const leftOpen = store.overlay();
    if (leftOpen.length > 0) this.#counters.revision += UNSTORED_REVISIONS;
    for (const row of leftOpen) this.#write(row.content, row);
  }

  get counters(): Readonly<Counters> {
    return this.#counters;
  }

  get origins(): RowOrigins {
    return this.#store.origins;
  }

  get isEmpty(): boolean {
    return this.#store.isEmpty();
  }

  get hasOpenQuestion(): boolean {
    return this.#overlay.values().some(({ content }) => content.kind === 'question');
  }

  /** A row with every part whole. */
  content(id: string): RowContent | undefined {
    return this.#whole(id)?.content;
  }

  messageTexts(): string[] {
    return this.#store.messageTexts();
  }

  subagents(): string[] {
    return this.#store.subagents();
  }

  head(id: string): Row | undefined {
    const open = this.#overlay.get(id);
    return open ? split(open).head : this.#store.head(id);
  }

  /** A row as it was last stored, unless a rewind or a rival branch hides it. */
  shown(id: string): Row | undefined {
    return this.#store.shown(id);
  }

  existing(id: string): Row {
    const head = this.head(id);
    if (!head) throw new ReinsError('not-found', `There is no row ${id} in this timeline.`);
    return head;
  }

  /** Keeps the next position for a row. If that never comes, nothing has the position. */
  reserve(id: string): void {
    if (!this.head(id)) this.#reserved.set(id, this.#end());
  }

  /** Adds a row at the end, or revises the one with its id. */
  put(report: RowContent): void {
    const held = this.#whole(report.id);
    if (held) this.#revise(held, () => report);
    else this.#write(report, undefined);
  }

  amend(id: string, amend: (row: RowContent) => RowContent): void {
    const held = this.#whole(id);
    if (held) this.#revise(held, amend);
  }

  /** Adds to the text of a running row, or else to its output. */
  append(id: string, text: string): void {
    const held = this.#overlay.get(id);
    if (!held) return;
    const part = streamedPart(held.content);
    const before = partsOf(held.content)[part] ?? '';
    const content = withAppended(held.content, text);
    const length = before.length + text.length;
    const limit = HEAD_LENGTH[part];
    if (before.length <= limit && length > limit) return this.#write(content, held);

    // It is stored before it is shown, since no engine would have it after a crash.
    this.#store.append(id, text);
    const { position } = held;
    this.#overlay.set(id, { content, position, revision: ++this.#counters.revision });
    if (length > limit) this.#publish({ type: 'grow', position, part, length });
    else this.#publish({ type: 'text', position, text });
  }

  /** Ends the rows that are still running, and gives their ids. */
  interrupt(presumed?: true): string[] {
    const rows = [...this.#overlay.values()].map(({ content }) => content);
    for (const row of rows) this.put({ ...row, status: 'interrupted', presumed });
    return rows.map(({ id }) => id);
  }

  /** Adds rows before the first. Watchers come by them as they page. */
  prepend(rows: OlderRow[]): void {
    // A window on an empty timeline has no edge to page from.
    if (this.isEmpty) return this.#rewrite(() => this.#store.prepend(rows));
    this.#store.prepend(rows);
    if (rows.every(({ content }) => content.status !== 'running')) return;
    for (const row of this.#store.overlay()) {
      if (!this.#overlay.has(row.content.id)) this.#write(row.content, row);
    }
  }

  /** Adds the rows that a transcript turns out to hold, and removes those that it does not. */
  correct(transcript: number, missing: MissingRow[], obsolete: string[]): void {
    this.#rewrite(() => {
      for (const id of obsolete) this.#store.remove({ id });
      this.#store.insert(transcript, missing);
      return missing.length + obsolete.length > 0;
    });
  }

  /** Hides the rows on the branches that a conversation has left, and shows all its others. */
  hide(transcript: number, spans: Span[]): void {
    this.#rewrite(() => this.#store.hide(transcript, spans));
  }

  markRewound(rewind: number, from: number | undefined): void {
    this.#rewrite(() => this.#store.markRewound(rewind, from));
  }

  withdraw(rows: Withdrawal): void {
    this.#rewrite(() => this.#store.remove(rows));
  }

  /** Makes several changes, all or none. Watchers hear of them only after the commit. */
  transaction(change: () => void): void {
    if (this.#unpublished) return change();
    const { generation, epoch } = this.#counters;
    const rollBack = this.#remember();
    const changes: Change[] = [];
    this.#unpublished = changes;
    try {
      this.#store.transaction(change);
    } catch (error) {
      rollBack();
      throw error;
    } finally {
      this.#unpublished = undefined;
    }
    // A terminal can have made thousands of changes since the last look.
    if (changes.length > MOST_SINGLE_CHANGES || this.#counters.generation !== generation)
      this.#sendSnapshot({ generation, epoch });
    else for (const single of changes) this.#send(single);
  }

  lacksRowsBefore(position = this.#end()): boolean {
    return this.hasUnread && this.#store.countBefore(position, FEWEST_PAGE_ROWS) < FEWEST_PAGE_ROWS;
  }

  /** The newest rows, those just before a position, or those from one on. */
  page({ before, after }: { before?: number; after?: number } = {}): Page {
    const { generation, epoch } = this.#counters;
    const end = this.#end();
    const stored =
      after === undefined ? this.#store.before(before ?? end) : this.#store.from(after);
    const rows = stored.rows.map((row) => (row.status === 'running' && this.head(row.id)) || row);
    const last = after !== undefined && stored.more ? rows.at(-1) : undefined;
    const to = before ?? (last ? last.position + 1 : end);
    const from = after ?? rows[0]?.position ?? to;
    const hasOlder = this.hasUnread || this.#store.countBefore(from, 1) > 0;
    return { generation, epoch, from, to, hasOlder, hasNewer: to < end, rows };
  }

  body(id: string, part: Part, offset: number): { text: string; length: number } {
    const head = this.existing(id);
    const length = head.body?.[part];
    const open = this.#overlay.get(id);
    if (length !== undefined && !open) return { text: this.#store.piece(id, part, offset), length };
    const whole = partsOf(open?.content ?? head)[part] ?? '';
    return { text: pieceOf(whole, offset, PIECE_LENGTH), length: whole.length };
  }

  /** Gives the watcher what it lacks, at once, and then every change. */
  watch(since: HistoryMark | undefined, watcher: Watcher): () => void {
    watcher(this.#snapshot(since));
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  #snapshot(since: HistoryMark | undefined): Change {
    const { generation, epoch, revision } = this.#counters;
    const overlay = [...this.#overlay.values()].map((row) => split(row).head);
    const continues = since?.generation === generation && since.epoch <= epoch;
    const rows = continues && this.#store.settledAfter(since.epoch);
    if (rows) return { type: 'catch-up', revision, since, epoch, rows, overlay };
    const page = this.page();
    const above = overlay.filter((row) => row.position < page.from);
    return { type: 'reset', revision, page, overlay: above };
  }

  #end(): number {
    return Math.max(this.#store.end(), ...this.#reserved.values().map((position) => position + 1));
  }

  #whole(id: string): (WholeRow & { hidden?: boolean }) | undefined {
    return this.#overlay.get(id) ?? this.#store.whole(id);
  }

  #revise(held: WholeRow & { hidden?: boolean }, report: (row: RowContent) => RowContent): void {
    const content = reviseBy(held.content, report);
    if (isSame(content, held.content)) return;
    if (held.hidden) this.#store.save({ ...held, content }, this.#counters);
    else this.#write(content, held);
  }

  /** After a rewrite every window starts again. */
  #rewrite(change: () => boolean): void {
    const { generation, epoch, revision } = this.#counters;
    const counters = { generation: generation + 1, epoch, revision: revision + 1 };
    if (!this.#store.rewrite(change, counters)) return;
    this.#counters = counters;
    // The revisions that streamed text takes are not on disk.
    const open = this.#store.overlay().map((row) => ({
      ...row,
      revision: this.#overlay.get(row.content.id)?.revision ?? row.revision,
    }));
    this.#overlay.clear();
    for (const row of open) this.#overlay.set(row.content.id, row);
    this.#sendSnapshot(undefined);
  }

  #sendSnapshot(since: HistoryMark | undefined): void {
    if (!this.#unpublished && this.#watchers.size > 0) this.#send(this.#snapshot(since));
  }

  /** Gives a function that puts back all that is held in memory now. */
  #remember(): () => void {
    const { hasUnread } = this;
    const counters = { ...this.#counters };
    const overlay = new Map(this.#overlay);
    const reserved = new Map(this.#reserved);
    return () => {
      this.hasUnread = hasUnread;
      this.#counters = counters;
      this.#overlay = overlay;
      this.#reserved = reserved;
    };
  }

  /** Memory and watchers follow the disk, so a failed write changes nothing. */
  #write(content: RowContent, held: WholeRow | undefined): void {
    const settles = content.status !== 'running';
    const { generation, epoch, revision } = this.#counters;
    const counters = { generation, epoch: settles ? epoch + 1 : epoch, revision: revision + 1 };
    const position = held?.position ?? this.#reserved.get(content.id) ?? this.#end();
    const whole = { content, position, revision: counters.revision };
    const row = this.#store.save(whole, counters);
    const shown = this.#overlay.get(content.id);
    this.#counters = counters;
    this.#reserved.delete(content.id);

    if (!settles) {
      this.#overlay.set(content.id, whole);
      return this.#publish({ type: 'open', row });
    }
    this.#overlay.delete(content.id);
    if ('text' in row && shown && partsOf(shown.content).text === partsOf(content).text) {
      const empty = { ...row, text: '' };
      return this.#publish({ type: 'settle', epoch: counters.epoch, row: empty, streamed: true });
    }
    this.#publish({ type: 'settle', epoch: counters.epoch, row });
  }

  #publish(step: Step): void {
    const change = { ...step, revision: this.#counters.revision };
    if (this.#unpublished) this.#unpublished.push(change);
    else this.#send(change);
  }

  #send(change: Change): void {
    for (const watcher of this.#watchers) watcher(change);
  }
}

/** As stored: a field that is missing is the same as one that is undefined. */
function isSame(a: RowContent, b: RowContent): boolean {
  const [left, right]: Record<string, unknown>[] = [a, b];
  return Object.keys({ ...a, ...b }).every(
    (key) =>
      left?.[key] === right?.[key] || JSON.stringify(left?.[key]) === JSON.stringify(right?.[key]),
  );
}
