import type { RowFact } from '../../engines/engine.ts';

/** With a frame to draw it, a piece is on screen within about 70 ms. Each batch costs every page a redraw. */
const BATCH_MS = 60;

type Append = Extract<RowFact, { type: 'append' }>;

/** Lets the first piece of a stream through at once, and the rest in batches. */
export class Pacer {
  readonly #apply: (fact: RowFact) => void;
  readonly #waiting = new Map<string, Append>();
  #timer: NodeJS.Timeout | undefined;

  constructor(apply: (fact: RowFact) => void) {
    this.#apply = apply;
  }

  /** Any other fact goes behind the text that came before it. */
  add(fact: RowFact): void {
    if (fact.type !== 'append') {
      this.flush();
      return this.#apply(fact);
    }
    const key = `${fact.subagent} ${fact.id}`;
    this.#waiting.set(key, { ...fact, text: (this.#waiting.get(key)?.text ?? '') + fact.text });
    if (!this.#timer) this.#tick();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const batch = [...this.#waiting.values()];
    this.#waiting.clear();
    for (const fact of batch) this.#apply(fact);
  }

  #tick(): void {
    const streaming = this.#waiting.size > 0;
    this.flush();
    if (!streaming) return;
    this.#timer = setTimeout(() => this.#tick(), BATCH_MS);
  }
}
