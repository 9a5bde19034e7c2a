import { useState, type ReactNode } from 'react';
import { Select } from '../controls/select.tsx';
import { baseName } from '../paths.ts';
import { sessions } from '../state/daemon.ts';
import { route } from '../state/route.ts';

/**
 * The project that a page of settings is about, at first the open one, and the control that picks
 * another.
 */
export function useProject(): [cwd: string | undefined, picker: ReactNode] {
  const [projects] = useState(() => {
    const [here, all = []] = [route.get(), sessions.get()];
    const open = all.filter(
      ({ sessionId }) => here.screen === 'session' && sessionId === here.sessionId,
    );
    const named = here.screen !== 'session' && here.cwd ? [here.cwd] : [];
    return [
      ...new Set([...named, ...[...open, ...all].map(({ cwd, worktreeOf }) => worktreeOf ?? cwd)]),
    ];
  });
  const [cwd, setCwd] = useState(projects[0]);
  const options = projects.map((value) => ({ value, label: baseName(value), description: value }));
  return [
    cwd,
    cwd && <Select key="project" label="Project" value={cwd} options={options} onChange={setCwd} />,
  ];
}
