import type { ReactNode } from 'react';
import { Store } from '../../client/store.ts';
import type { Indexing } from '../../protocol/search.ts';
import { connection } from '../state/daemon.ts';
import { useStore } from '../state/use-store.ts';

export const indexing = new Store<Indexing>({ sessionsLeft: 0, percent: 100 });

connection.onEvent((event) => {
  if (event.method === 'history.indexing') indexing.set(event.params);
});
connection.onOnline(() => indexing.set({ sessionsLeft: 0, percent: 100 }));

export function IndexingNote(): ReactNode {
  const { sessionsLeft, percent } = useStore(indexing);
  if (sessionsLeft === 0) return null;
  return (
    <p className="px-4 pt-1 text-xs text-muted tabular-nums">Indexing for search: {percent}%</p>
  );
}
