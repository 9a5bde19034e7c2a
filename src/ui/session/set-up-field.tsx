import type { ReactNode } from 'react';
import { SetUpInput } from '../new-session/worktree-choice.tsx';
import { useQuery } from '../state/use-query.ts';

/** Lets the person correct a set-up command that has failed, before they try it again. */
export function SetUpField({ cwd }: { cwd: string }): ReactNode {
  const { result: project } = useQuery('project.inspect', { cwd });
  return (
    project && (
      <div className="flex">
        <SetUpInput project={project} />
      </div>
    )
  );
}
