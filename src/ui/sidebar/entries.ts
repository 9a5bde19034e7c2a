import type { Session } from '../../protocol/sessions.ts';

const SHOWN_AT_FIRST = 6;
const SHOWN_PER_CLICK = 50;

export type Entry = { key: string } & (
  | { type: 'heading'; text: string; urgent?: boolean }
  | { type: 'project'; cwd: string }
  | { type: 'session'; session: Session }
  | { type: 'more'; group: string; label: string }
);

export function needsMe({ status }: Session): boolean {
  return status === 'waiting' || status === 'failed';
}

/** The sidebar as one flat list. `expansions` has a group once for each "Show more" on it. */
export function listEntries(
  sessions: readonly Session[],
  { expansions, openId }: { expansions: readonly string[]; openId: string | undefined },
): Entry[] {
  const {
    urgent = [],
    pinned = [],
    archived = [],
    others = [],
  } = Object.groupBy(sessions, shelfOf);

  function some(group: string, all: Session[], atFirst: number): Entry[] {
    const room = atFirst + SHOWN_PER_CLICK * expansions.filter((one) => one === group).length;
    const shown = all.filter(
      ({ sessionId, status }, index) => index < room || status !== 'idle' || sessionId === openId,
    );
    const hidden = all.length - shown.length;
    const label = `Show ${shown.length > 0 ? 'more' : 'them'} (${hidden})`;
    const more: Entry[] = hidden > 0 ? [{ key: `more ${group}`, type: 'more', group, label }] : [];
    return [...shown.map(sessionEntry), ...more];
  }

  return [
    ...under('Needs you', urgent.map(sessionEntry), true),
    ...under('Pinned', pinned.map(sessionEntry)),
    ...[...Map.groupBy(others, ({ cwd }) => cwd)].flatMap(([cwd, all]): Entry[] => [
      { key: `project ${cwd}`, type: 'project', cwd },
      ...some(cwd, all, SHOWN_AT_FIRST),
    ]),
    ...under('Archived', some('archived', archived, 0)),
  ];
}

function shelfOf(session: Session): 'urgent' | 'pinned' | 'archived' | 'others' {
  if (session.archived && session.status !== 'waiting') return 'archived';
  if (needsMe(session)) return 'urgent';
  return session.pinned ? 'pinned' : 'others';
}

function under(text: string, entries: Entry[], urgent = false): Entry[] {
  return entries.length > 0 ? [{ key: text, type: 'heading', text, urgent }, ...entries] : [];
}

function sessionEntry(session: Session): Entry {
  return { key: session.sessionId, type: 'session', session };
}
