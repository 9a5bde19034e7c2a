// Random changes to a few files by several writers. Every line is unique, and starts with its writer.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { edit, run, write, type Step } from '../../scripted/model.ts';
import { pick } from '../crash/random.ts';
import type { World } from '../world.ts';

export type Writer = 'agent' | 'person' | 'second';
export type Files = Record<string, string>;

const PATHS = ['a.txt', 'b.txt', 'src/c.txt', 'src/d.txt', 'new/deep/e.txt', 'new/f.txt'];

export const linesIn = (files: Files) =>
  new Set(Object.values(files).flatMap((text) => text.split('\n').filter(Boolean)));

/** Changes are planned in the order in which they will happen, so it knows the files at each point. */
export class RandomWork {
  readonly files: Files = {};
  /** Every change that has been planned, with the lines that its files held and those that it removes. */
  readonly log: { writer: Writer; paths: string[]; held: string[]; removed: string[] }[] = [];
  readonly #world: World;
  readonly #random: () => number;
  #lines = 0;

  constructor(world: World, random: () => number) {
    this.#world = world;
    this.#random = random;
    for (const path of PATHS.slice(0, 3)) this.files[path] = this.#text('person', 12);
  }

  /** Gives the function that makes the change, as an editor would. */
  byPerson() {
    const { path, after } = this.#change('person');
    return () => {
      if (after === undefined) rmSync(join(this.#world.project, path));
      else this.#world.write(path, after);
    };
  }

  /** An engine's own tool for editing. */
  byEdit(writer: Writer): Step {
    const path = this.#pick(PATHS);
    const lines = this.files[path]?.split('\n').filter(Boolean);
    if (!lines) {
      // The scripted model words a patch before the person's change in the same reply is made.
      if (this.log.at(-1)?.paths.includes(path)) return this.byCommand(writer);
      this.#record(writer, { [path]: this.#text(writer, 6) });
      return write(path, this.files[path]);
    }
    const line = this.#pick(lines);
    const replacement = this.#pick(['', `${line}\n`]) + this.#text(writer, 1).trim();
    this.#record(writer, { [path]: this.files[path].replace(line, replacement) });
    return edit(path, line, replacement);
  }

  /** With `asks`, both engines ask before they run it. */
  byCommand(writer: Writer, asks = false): Step {
    const command = this.#random() < 0.2 ? this.#move(writer) : undefined;
    return run((asks ? 'node -e 0; ' : '') + (command ?? this.#rewrite(writer)), {
      escalate: asks,
    });
  }

  #move(writer: Writer) {
    const [from, to] = [this.#pick(PATHS), this.#pick(PATHS)];
    if (from === to || !this.files[from]) return undefined;
    this.#record(writer, { [to]: this.files[from], [from]: undefined });
    return `mkdir -p src new/deep; mv ${from} ${to}`;
  }

  #rewrite(writer: Writer) {
    const { path, after } = this.#change(writer);
    if (after === undefined) return `rm ${path}`;
    return `mkdir -p src new/deep; printf '${after.replaceAll('\n', '\\n')}' > ${path}`;
  }

  /** Creates a file, deletes it, or adds or replaces one of its lines. */
  #change(writer: Writer) {
    const path = this.#pick(PATHS);
    const lines = this.files[path]?.match(/.+\n/g);
    const at = Math.floor(this.#random() * ((lines?.length ?? 0) + 1));
    const edited = lines?.toSpliced(at, this.#pick([0, 0, 1]), this.#text(writer, 1)).join('');
    const after = edited && this.#random() < 0.12 ? undefined : (edited ?? this.#text(writer, 6));
    this.#record(writer, { [path]: after });
    return { path, after };
  }

  #record(writer: Writer, changes: Record<string, string | undefined>) {
    const before = linesIn(this.files);
    const held = Object.keys(changes).flatMap((path) => this.files[path]?.split('\n') ?? []);
    for (const [path, text] of Object.entries(changes)) {
      if (text === undefined) delete this.files[path];
      else this.files[path] = text;
    }
    const removed = [...before.difference(linesIn(this.files))];
    this.log.push({ writer, paths: Object.keys(changes), held, removed });
  }

  #text(writer: Writer, count: number) {
    return Array.from({ length: count }, () => `${writer} ${++this.#lines}.\n`).join('');
  }

  #pick<T>(choices: readonly T[]) {
    return pick(choices, this.#random);
  }
}
