import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { inBackground } from '../git/programs.ts';
import { parseEdits, type Edit } from './change.ts';
import type { CheckpointStore } from './store.ts';

const SWITCH = /^(\w+) (\w+) [^\t]*\tcheckout: moving from /gm;

/** Follows the project's reflog, to find the files that a switch of branches changed. */
export class BranchSwitches {
  readonly #store: CheckpointStore;
  #offset: number;

  constructor(store: CheckpointStore) {
    this.#store = store;
    this.#offset = this.#size();
  }

  /** What the switches since the last call changed. */
  async take(): Promise<Edit[]> {
    const start = this.#offset;
    this.#offset = this.#size();
    if (this.#offset <= start) return [];
    const entries = await text(createReadStream(this.#store.reflogFile, { start }));
    const git = await inBackground(this.#store.project);
    const diff = ['diff-tree', '-r', '-z', '--relative', '--no-renames'];
    const edits = await Array.fromAsync(entries.matchAll(SWITCH), ([, from = '', to = '']) =>
      // A branch without commits has no tree to compare.
      git.list([...diff, from, to]).then(parseEdits, () => []),
    );
    return edits.flat();
  }

  #size(): number {
    return statSync(this.#store.reflogFile, { throwIfNoEntry: false })?.size ?? 0;
  }
}
