import { readFileSync, statSync } from 'node:fs';
import type { NameList } from '../engine.ts';
import { parse } from './rollout-records.ts';

/** Each renaming appends a line to one file for all threads, and leaves the rollout as it is. */
export function threadNames(path: string): NameList {
  let names = new Map<string, string>();
  let version = '';
  return {
    path,
    read() {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats || version === `${stats.size} ${stats.mtimeMs}`) return names;
      version = `${stats.size} ${stats.mtimeMs}`;
      names = new Map();
      for (const line of readFileSync(path, 'utf8').split('\n')) {
        const { id, thread_name: name } = parse<{ id: string; thread_name: string }>(line);
        if (id && name) names.set(id, name);
      }
      return names;
    },
  };
}
