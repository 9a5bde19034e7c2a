import {
  Bot,
  CirclePause,
  FileText,
  Globe,
  Lightbulb,
  LoaderCircle,
  Pencil,
  Search,
  Terminal,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { FileChange } from '../../protocol/rows.ts';
import { Link } from '../controls/link.tsx';
import { actionOf } from '../own-tools.ts';
import { relativeTo } from '../paths.ts';
import { route, sessionHref } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { useStore } from '../state/use-store.ts';
import { duration, firstLine } from '../wording.ts';
import { Awaiting } from './awaiting.ts';
import type { StepRow } from './items.ts';

const toolIcons = { read: FileText, search: Search, web: Globe, other: Wrench };
const editVerbs = { add: 'Created', update: 'Edited', delete: 'Deleted' };

/** A verb is in the past tense only for what did happen. */
export function describeStep(
  row: StepRow,
  cwd: string,
): { icon: LucideIcon; verb: string; argument: string } {
  switch (row.kind) {
    case 'reasoning':
      return {
        icon: Lightbulb,
        verb: row.status === 'running' ? 'Thinking' : 'Thought',
        argument: firstLine(row.text).replaceAll(/\*\*|`/g, ''),
      };
    case 'command':
      return {
        icon: Terminal,
        verb: row.status === 'running' || row.status === 'declined' ? 'Run' : 'Ran',
        argument: firstLine(row.command),
      };
    case 'edit': {
      const [only, second] = row.files;
      const verb = editVerbs[only && !second ? only.change : 'update'];
      return {
        icon: Pencil,
        verb: row.status === 'done' ? verb : 'Edit',
        argument: row.files.map(({ path }) => relativeTo(cwd, path)).join(', '),
      };
    }
    case 'tool':
      return {
        icon: toolIcons[row.action],
        verb: actionOf(row.name) ?? row.name,
        argument: relativeTo(cwd, firstLine(row.argument)),
      };
    case 'subagent':
      return { icon: Bot, verb: 'Subagent', argument: row.title };
  }
}

export function Step({ row }: { row: StepRow }): ReactNode {
  const { timeline, cwd } = use(Place);
  const { icon: Icon, verb, argument } = describeStep(row, cwd);
  const awaiting = use(Awaiting).includes(row.id);
  const open = useStore(
    route,
    (here) =>
      here.screen === 'session' && !!here.panel && 'row' in here.panel && here.panel.row === row.id,
  );
  return (
    <Link
      href={sessionHref(timeline.sessionId, { row: row.id, subagent: timeline.subagent })}
      aria-current={open ? 'page' : undefined}
      className="line -mx-2 w-auto text-muted"
    >
      {awaiting ? (
        <CirclePause className="text-warn" />
      ) : row.status === 'running' ? (
        <LoaderCircle role="img" aria-label="Running" className="animate-spin" />
      ) : (
        <Icon />
      )}
      <span className="max-w-1/2 shrink-0 truncate font-medium">{verb}</span>
      <span className={`truncate ${row.kind === 'command' ? 'font-mono text-code' : ''}`}>
        {argument}
      </span>
      <Outcome row={row} />
    </Link>
  );
}

export function Outcome({ row }: { row: StepRow }): ReactNode {
  const { exitCode, durationMs } = row.kind === 'command' ? row : {};
  const ended = row.status === 'declined' || row.status === 'interrupted';
  return (
    <span className="flex shrink-0 gap-2 text-xs text-muted tabular-nums empty:hidden">
      {row.kind === 'edit' && row.status === 'done' && <LineCounts files={row.files} />}
      {ended && <span className="text-warn">{row.status}</span>}
      {!ended && (exitCode || row.status === 'failed') && (
        <span className="text-bad">{exitCode ? `exit ${exitCode}` : 'failed'}</span>
      )}
      {!ended && !!durationMs && <span>{duration(durationMs)}</span>}
    </span>
  );
}

export function LineCounts({ files }: { files: readonly FileChange[] }): ReactNode {
  const total = (count: 'added' | 'removed'): number =>
    files.reduce((sum, file) => sum + file[count], 0);
  return (
    <span className="flex shrink-0 gap-1 text-xs tabular-nums">
      {total('added') > 0 && <span className="text-good">+{total('added')}</span>}
      {total('removed') > 0 && <span className="text-bad">−{total('removed')}</span>}
    </span>
  );
}
