import { useState, type ReactNode } from 'react';
import type { ToolSwitches } from '../../protocol/tools.ts';
import { Empty } from '../controls/empty.tsx';
import { Failure } from '../controls/failure.tsx';
import { useCall } from '../state/use-call.ts';
import { useQuery } from '../state/use-query.ts';
import { Section } from './section.tsx';
import { useProject } from './use-project.tsx';

export function ToolSettings(): ReactNode {
  const [cwd, picker] = useProject();
  const { result, error, refresh } = useQuery('tools.get', cwd ? { cwd } : undefined);
  const [key, setKey] = useState('');
  const save = useCall('tools.set', () => {
    setKey('');
    refresh();
  });
  if (!cwd) return <Empty>Tools are switched on for each project. Start a session first.</Empty>;

  const setUp = result?.hasBrowser
    ? 'Chrome is connected.'
    : 'To connect Chrome, run “reins browser install”.';
  const tools: Record<keyof ToolSwitches, [string, string]> = {
    searchAll: ['Search all projects', 'Otherwise agents search only this project’s sessions.'],
    browser: [
      'Browser',
      `Agents use your Chrome, in their own tabs, and ask for each new site. ${setUp}`,
    ],
    phones: ['Phones', 'Android devices through adb, and iOS simulators.'],
    gemini: [
      'Gemini',
      'Questions about files, search with sources, and images. What agents ask goes to Google, on your key.',
    ],
  };
  return (
    <>
      <Section
        title="For the project"
        about="A Codex session keeps the tools that it started with, so switching one on needs a new session there. Claude gets it with the next run."
      >
        {picker}
      </Section>
      {result &&
        Object.entries(tools).map(([name, [title, about]]) => (
          <Section key={name} title={title} about={about}>
            <label className="grid size-control shrink-0 place-items-center">
              <input
                type="checkbox"
                aria-label={title}
                checked={result.switches[name as keyof ToolSwitches]}
                onChange={({ target }) => save.call({ cwd, switches: { [name]: target.checked } })}
              />
            </label>
          </Section>
        ))}
      {result?.switches.gemini && (
        <form className="flex gap-2" action={() => save.call({ cwd, geminiKey: key })}>
          <input
            type="password"
            autoComplete="off"
            aria-label="Gemini API key"
            placeholder={result.hasGeminiKey ? 'A key is saved' : 'Gemini API key'}
            value={key}
            onChange={({ target }) => setKey(target.value)}
            className="field min-w-0"
          />
          {result.hasGeminiKey && (
            <button
              type="button"
              className="button"
              onClick={() => save.call({ cwd, geminiKey: null })}
            >
              Remove
            </button>
          )}
          <button type="submit" disabled={!key} className="button">
            Save
          </button>
        </form>
      )}
      <Failure>{error ?? save.error}</Failure>
    </>
  );
}
