import { useState, type ReactNode } from 'react';
import type { Project } from '../../protocol/sessions.ts';
import { act } from '../state/daemon.ts';

export function WorktreeChoice({
  project,
  chosen,
  onChoose,
}: {
  project: Project;
  chosen: boolean;
  onChoose: (chosen: boolean) => void;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-3 px-1 text-sm text-muted">
      <label className="flex min-h-control items-center gap-2">
        <input
          type="checkbox"
          checked={chosen}
          onChange={({ target }) => onChoose(target.checked)}
        />{' '}
        In its own git worktree
      </label>
      <SetUpInput project={project} hidden={!chosen} />
    </div>
  );
}

export function SetUpInput({ project, hidden }: { project: Project; hidden?: boolean }): ReactNode {
  const [command, setCommand] = useState(project.setUp);
  if (hidden) return null;
  return (
    <input
      aria-label="Set-up command"
      placeholder="Set-up command, such as npm ci"
      value={command}
      autoCapitalize="none"
      // Send takes no focus, so waiting for a blur would be too late.
      onChange={({ target }) => {
        setCommand(target.value);
        act('project.setUp', { cwd: project.cwd, command: target.value });
      }}
      className="field flex-1 basis-60 text-ink md:text-sm"
    />
  );
}
