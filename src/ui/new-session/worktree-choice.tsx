import type { ReactNode } from 'react';
import type { Project } from '../../protocol/sessions.ts';
import { act } from '../state/daemon.ts';

export function WorktreeChoice({
  project: { cwd, setUp },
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
      {chosen && (
        <input
          aria-label="Set-up command"
          placeholder="Set-up command for this project, such as npm ci"
          defaultValue={setUp}
          autoCapitalize="none"
          onBlur={({ target }) => act('project.setUp', { cwd, command: target.value })}
          className="field flex-1 basis-60 text-ink md:text-sm"
        />
      )}
    </div>
  );
}
