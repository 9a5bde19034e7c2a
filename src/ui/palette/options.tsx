/** What the palette offers: commands, sessions by their titles, and rows by their text. */
import {
  FileDiff,
  FolderTree,
  SquareTerminal,
  Keyboard,
  MessageSquare,
  Settings,
  SquarePen,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Hit } from '../../protocol/search.ts';
import type { Session } from '../../protocol/sessions.ts';
import { baseName } from '../paths.ts';
import { dialog } from '../state/dialog.ts';
import { navigate, sessionHref, toggleTool } from '../state/route.ts';
import { recentView } from '../state/session-views.ts';
import { showError } from '../state/toast.ts';
import { isStep } from '../timeline/items.ts';

const MOST_SESSIONS = 6;

export interface Option {
  content: ReactNode;
  pick: () => void;
}

export const kindNames = {
  user: 'Message',
  assistant: 'Answer',
  reasoning: 'Reasoning',
  command: 'Command',
  edit: 'Edit',
  tool: 'Tool call',
  plan: 'Plan',
  checklist: 'Checklist',
  question: 'Question',
  subagent: 'Subagent',
  notice: 'Notice',
} satisfies Record<Hit['kind'], string>;

const commands = [
  { icon: SquarePen, label: 'New session', pick: () => navigate('/new') },
  { icon: Settings, label: 'Settings', pick: () => dialog.set('settings') },
  { icon: Keyboard, label: 'Keys', pick: () => dialog.set('keys') },
];

const sessionCommands = [
  { icon: FileDiff, label: 'Changes', pick: () => toggleTool('changes') },
  { icon: FolderTree, label: 'Files', pick: () => toggleTool('files') },
  { icon: SquareTerminal, label: 'Terminal', pick: () => toggleTool('terminal') },
];

export function commandOptions(text: string, inSession: boolean): Option[] {
  return [...(inSession ? sessionCommands : []), ...commands]
    .filter(({ label }) => holdsWords(label, text))
    .map(({ icon, label, pick }) => ({ content: line(icon, label), pick }));
}

export function sessionOptions(sessions: readonly Session[], text: string): Option[] {
  return sessions
    .values()
    .filter(({ title, cwd }) => holdsWords(`${title} ${baseName(cwd)}`, text))
    .take(MOST_SESSIONS)
    .map(({ sessionId, title, cwd, archived }) => ({
      content: line(MessageSquare, title, archived ? 'archived' : baseName(cwd)),
      pick: () => navigate(sessionHref(sessionId)),
    }))
    .toArray();
}

export function hitOption(hit: Hit, session: Session | undefined): Option {
  const { sessionId, subagent, rowId, position, kind, snippet, marks } = hit;
  const pieces = marks.flatMap(({ start, end }, index) => [
    snippet.slice(marks[index - 1]?.end ?? 0, start),
    <mark key={start} className="rounded-xs bg-warn-soft font-semibold text-ink">
      {snippet.slice(start, end)}
    </mark>,
  ]);
  return {
    content: (
      <div className="min-w-0 py-1.5">
        <p className="truncate text-xs text-muted">
          {kindNames[kind]}
          {session && ` · ${session.title} · ${baseName(session.cwd)}`}
        </p>
        <p className="line-clamp-2 wrap-anywhere">
          {pieces}
          {snippet.slice(marks.at(-1)?.end ?? 0)}
        </p>
      </div>
    ),
    pick() {
      recentView({ sessionId, subagent }).leapTo(position).catch(showError);
      // What was found in a step is in its output or diff, which only the panel shows.
      const panel = isStep(hit)
        ? { row: rowId, subagent }
        : subagent
          ? { row: subagent }
          : undefined;
      navigate(sessionHref(sessionId, panel));
    },
  };
}

function holdsWords(label: string, text: string): boolean {
  const lower = label.toLowerCase();
  return text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

function line(Icon: LucideIcon, label: string, note?: string): ReactNode {
  return (
    <>
      <Icon className="text-muted" />
      <span className="flex-1 truncate">{label}</span>
      <span className="max-w-1/3 truncate text-xs text-muted">{note}</span>
    </>
  );
}
