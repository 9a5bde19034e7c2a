import { within } from '../../engines/deadline.ts';
import { logFailure } from '../../platform/log.ts';
import type { Result } from '../../protocol/methods.ts';
import type { Search } from '../../protocol/search.ts';
import type { TimelineRef } from '../../protocol/timeline.ts';
import { adviseOutdatedApp } from '../rpc/outdated-clients.ts';
import type { Peers } from '../rpc/peers.ts';
import type { Handlers } from '../rpc/router.ts';
import { SearchIndex } from '../search/search-index.ts';
import { search } from '../search/search.ts';
import type { Conversation, Stores } from '../sessions/conversation.ts';
import type { Sessions } from '../sessions/sessions.ts';
import { Discovery } from './discovery.ts';
import { Indexer } from './indexer.ts';

/** Enough for the rows of the last minutes. A search does not wait for more. */
const INDEX_WAIT_MS = 100;

export type HistoryHandlers = Pick<
  Handlers,
  'session.list' | 'history.search' | 'history.indexing' | 'timeline.page' | 'timeline.watch'
>;

/** Starts finding, reading and indexing transcripts, and serves the methods that wait on that. */
export function startHistory(
  sessions: Sessions,
  stores: Stores,
  peers: Peers,
): {
  handlers: HistoryHandlers;
  search: (wanted: Search) => Promise<Result<'history.search'>>;
  close(): void;
} {
  const index = new SearchIndex(stores.timeline);
  const indexer = new Indexer(sessions, stores.timeline, index);
  const discovery = new Discovery(sessions, stores, indexer);
  sessions.onChange(() => indexer.wake());
  indexer.progress.subscribe(() =>
    peers.tell('own', { method: 'history.indexing', params: indexer.progress.get() }),
  );

  async function find({ sessionId }: TimelineRef): Promise<Conversation> {
    if (!stores.records.find(sessionId)) await discovery.settle();
    return sessions.get(sessionId).conversation;
  }

  async function searchAll(wanted: Search): Promise<Result<'history.search'>> {
    if (wanted.engine) sessions.engine(wanted.engine);
    if (wanted.sessionId) await find({ sessionId: wanted.sessionId });
    await discovery.settle();
    if (indexer.progress.get().sessionsLeft === 0) await within(INDEX_WAIT_MS, indexer.run());
    const indexing = indexer.progress.get();
    return { ...(await search(stores, index, wanted)), indexing };
  }

  const handlers: HistoryHandlers = {
    'session.list': async ({ sessionIds, watch, since }, peer) => {
      // Finding the transcripts can wait on a slow login shell, and a watcher is told later anyway.
      if (!watch || stores.records.isEmpty()) await discovery.settle();
      if (watch) {
        peer.watchesList = true;
        adviseOutdatedApp(peer);
      }
      peers.announce();
      return peers.listChanges.list(
        peer.device.sessionId ? [peer.device.sessionId] : sessionIds,
        since,
      );
    },
    'history.search': searchAll,
    'history.indexing': async () => {
      await discovery.settle();
      await within(INDEX_WAIT_MS, indexer.run());
      return indexer.progress.get();
    },
    'timeline.page': async (wanted) => {
      const { history, timelines } = await find(wanted);
      await history.fill(wanted.subagent, wanted.before);
      sessions.announce(wanted.sessionId);
      return timelines.of(wanted.subagent).page(wanted);
    },
    'timeline.watch': async (wanted, peer) => {
      indexer.makeWay();
      const { history, timelines } = await find(wanted);
      const isEmpty = timelines.existing(wanted.subagent).isEmpty;
      const filled = history.fill(wanted.subagent).then(() => sessions.announce(wanted.sessionId));
      // What is stored shows at once, and whatever a terminal has added follows.
      if (isEmpty) await filled;
      else
        filled.catch(logFailure('A transcript could not be read', { sessionId: wanted.sessionId }));
      await peer.takeLease(wanted);
    },
  };

  return {
    handlers,
    search: searchAll,
    close() {
      discovery.close();
      indexer.close();
    },
  };
}
