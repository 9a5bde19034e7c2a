import type { Session } from '../../protocol/sessions.ts';
import type { Daemon, Listed } from '../state/daemon.ts';

const SHOWN_AT_FIRST = 6;
const SHOWN_PER_CLICK = 50;

export type Entry = { key: string } & (
  | { type: 'heading'; text: string; urgent?: boolean }
  | { type: 'project'; cwd: string; daemon: Daemon }
  | ({ type: 'session' } & Listed)
  | { type: 'more'; group: string; label: string }
);

export function needsMe({ status, archived }: Session): boolean {
  return status === 'waiting' || (status === 'failed' && !archived);
}

/** The sidebar as one flat list. `expansions` has a group once for each "Show more" on it. */
export function listEntries(
  sessions: readonly Listed[],
  { expansions, openId }: { expansions: readonly string[]; openId: string | undefined },
): Entry[] {
  const {
    urgent = [],
    pinned = [],
    archived = [],
    others = [],
  } = Object.groupBy(sessions, shelfOf);

  function some(group: string, all: Listed[], atFirst: number): Entry[] {
    const room = atFirst + SHOWN_PER_CLICK * expansions.filter((one) => one === group).length;
    const shown = all.filter(
      ({ session: { sessionId, status } }, index) =>
        index < room || status !== 'idle' || sessionId === openId,
    );
    const hidden = all.length - shown.length;
    const label = `Show ${shown.length > 0 ? 'more' : 'them'} (${hidden})`;
    const more: Entry[] = hidden > 0 ? [{ key: `more ${group}`, type: 'more', group, label }] : [];
    return [...shown.map(sessionEntry), ...more];
  }

  return [
    ...under('Needs you', urgent.map(sessionEntry), true),
    ...under('Pinned', pinned.map(sessionEntry)),
    ...[
      ...Map.groupBy(
        others,
        ({ daemon, session }) => `${daemon.key} ${session.worktreeOf ?? session.cwd}`,
      ),
    ].flatMap(([key, all]): Entry[] => {
      const [{ daemon, session }] = all as [Listed];
      return [
        { key, type: 'project', cwd: session.worktreeOf ?? session.cwd, daemon },
        ...some(key, all, SHOWN_AT_FIRST),
      ];
    }),
    ...under('Archived', some('archived', archived, 0)),
  ];
}

function shelfOf({ session }: Listed): 'urgent' | 'pinned' | 'archived' | 'others' {
  if (needsMe(session)) return 'urgent';
  if (session.archived) return 'archived';
  return session.pinned ? 'pinned' : 'others';
}

function under(text: string, entries: Entry[], urgent = false): Entry[] {
  return entries.length > 0 ? [{ key: text, type: 'heading', text, urgent }, ...entries] : [];
}

function sessionEntry(listed: Listed): Entry {
  return { key: `${listed.daemon.key} ${listed.session.sessionId}`, type: 'session', ...listed };
}
