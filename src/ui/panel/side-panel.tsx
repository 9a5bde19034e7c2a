import { use, useMemo, type ComponentType, type ReactNode } from 'react';
import type { SessionView } from '../../client/session-view.ts';
import type { RowOf } from '../../protocol/rows.ts';
import { Empty } from '../controls/empty.tsx';
import { onDemand } from '../controls/on-demand.tsx';
import type { Panel, Tool } from '../state/route.ts';
import { Place, useSessionView } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { isStep } from '../timeline/items.ts';
import { describeStep, Outcome } from '../timeline/step.tsx';
import { Timeline } from '../timeline/timeline.tsx';
import { FilePanel } from './file-panel.tsx';
import { PanelFrame } from './panel-frame.tsx';
import { Input, StepDetails } from './step-details.tsx';

const tools: Record<Tool, ComponentType> = {
  changes: onDemand(async () => (await import('../changes/changes-panel.tsx')).ChangesPanel),
  files: onDemand(async () => (await import('./files-panel.tsx')).FilesPanel),
  terminal: onDemand(async () => (await import('../terminal/terminal-panel.tsx')).TerminalPanel),
};

/** `view` is the session's own timeline, which its screen already watches. */
export function SidePanel({ panel, view }: { panel: Panel; view: SessionView }): ReactNode {
  if ('file' in panel)
    return <FilePanel key={panel.file} path={panel.file} line={Number(panel.line) || undefined} />;
  if ('tool' in panel) {
    const ToolPanel = tools[panel.tool];
    return <ToolPanel />;
  }
  if (!panel.subagent) return <RowPanel key={panel.row} view={view} rowId={panel.row} />;
  return (
    <InSubagent key={panel.row} subagent={panel.subagent}>
      {(child) => <RowPanel view={child} rowId={panel.row} />}
    </InSubagent>
  );
}

function RowPanel({ view, rowId }: { view: SessionView; rowId: string }): ReactNode {
  const { timeline, cwd } = use(Place);
  const live = useStore(view.window, (window) => window?.rows.findLast(({ id }) => id === rowId));
  const { result: stored, error } = useQuery(
    'timeline.row',
    live ? undefined : { ...timeline, rowId },
  );
  const row = live ?? stored;
  if (!row || !isStep(row)) {
    return (
      <PanelFrame title="Details">
        <Empty>{error ?? (row ? 'This row has no details.' : 'Loading…')}</Empty>
      </PanelFrame>
    );
  }
  const { verb, argument } = describeStep(row, cwd);
  const title = {
    command: 'Command',
    reasoning: 'Reasoning',
    edit: 'Changes',
    subagent: argument,
    tool: `${verb} ${argument}`,
  }[row.kind];
  return (
    <PanelFrame title={title} note={<Outcome row={row} />} nested={!!timeline.subagent}>
      {row.kind === 'subagent' ? <Subagent row={row} /> : <StepDetails row={row} />}
    </PanelFrame>
  );
}

function Subagent({ row }: { row: RowOf<'subagent'> }): ReactNode {
  return (
    <>
      <Input row={row} part="input" />
      <InSubagent subagent={row.id}>
        {(child) => (
          <Timeline
            label="Subagent"
            view={child}
            activity={row.status === 'running' ? 'Working' : undefined}
          />
        )}
      </InSubagent>
    </>
  );
}

function InSubagent({
  subagent,
  children,
}: {
  subagent: string;
  children: (view: SessionView) => ReactNode;
}): ReactNode {
  const {
    timeline: { sessionId },
    cwd,
  } = use(Place);
  const view = useSessionView(sessionId, subagent);
  const place = useMemo(
    () => ({ timeline: { sessionId, subagent }, cwd }),
    [sessionId, subagent, cwd],
  );
  return <Place value={place}>{children(view)}</Place>;
}
