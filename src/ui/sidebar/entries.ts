import type { Session } from '../../protocol/sessions.ts';

const SHOWN_AT_FIRST = 6;
const SHOWN_PER_CLICK = 50;

export type Entry = { key: string } & (
  | { type: 'needs-me' }
  | { type: 'project'; cwd: string }
  | { type: 'session'; session: Session }
  | { type: 'more'; cwd: string; hidden: number }
);

export function needsMe({ status }: Session): boolean {
  return status === 'waiting' || status === 'failed';
}

/** The sidebar as one flat list. `expansions` has a folder once for each "Show more" on it. */
export function listEntries(
  sessions: readonly Session[],
  { expansions, openId }: { expansions: readonly string[]; openId: string | undefined },
): Entry[] {
  const urgent = sessions.filter(needsMe).map(sessionEntry);
  const projects = Map.groupBy(
    sessions.filter((session) => !needsMe(session)),
    ({ cwd }) => cwd,
  );
  const entries: Entry[] =
    urgent.length > 0 ? [{ key: 'needs-me', type: 'needs-me' }, ...urgent] : [];

  for (const [cwd, all] of projects) {
    const room = SHOWN_AT_FIRST + SHOWN_PER_CLICK * expansions.filter((one) => one === cwd).length;
    const shown = all.filter(
      ({ sessionId, status }, index) => index < room || status !== 'idle' || sessionId === openId,
    );
    const hidden = all.length - shown.length;
    entries.push({ key: `project ${cwd}`, type: 'project', cwd }, ...shown.map(sessionEntry));
    if (hidden > 0) entries.push({ key: `more ${cwd}`, type: 'more', cwd, hidden });
  }
  return entries;
}

function sessionEntry(session: Session): Entry {
  return { key: session.sessionId, type: 'session', session };
}
