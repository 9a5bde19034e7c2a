import type { ReactNode } from 'react';
import type { Project } from '../../protocol/sessions.ts';
import { Revealed } from '../controls/revealed.tsx';
import { act } from '../state/daemon.ts';

export function TrustQuestion({
  project,
  onAnswered,
}: {
  project: Project;
  onAnswered: () => void;
}): ReactNode {
  const { cwd, configuration } = project;
  if (project.trusted !== null || configuration.length === 0) return null;
  const answer = (trusted: boolean): void => act('project.trust', { cwd, trusted }, onAnswered);
  return (
    <section aria-label="Folder trust" className="card flex flex-col gap-2 p-3.5">
      <h2 className="font-medium">Do you trust this folder?</h2>
      <p className="text-sm text-muted">
        It has its own configuration for agents, which can run programs on your computer. None of it
        loads until you trust it.
      </p>
      <p className="verbatim rounded-lg bg-soft px-3 py-2">
        <Revealed text={configuration.join('\n')} />
      </p>
      <div className="flex flex-wrap gap-2">
        <button type="button" className="button" onClick={() => answer(true)}>
          Trust this folder
        </button>
        <button type="button" className="button quiet" onClick={() => answer(false)}>
          Continue without it
        </button>
      </div>
    </section>
  );
}
