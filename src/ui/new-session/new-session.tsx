import { ChevronDown, Folder } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Settings } from '../../protocol/engines.ts';
import { Composer, type Outgoing } from '../composer/composer.tsx';
import { SettingsControls } from '../composer/settings-controls.tsx';
import { onDemand } from '../controls/on-demand.tsx';
import { ScreenHeader } from '../controls/screen-header.tsx';
import { Select } from '../controls/select.tsx';
import { baseName } from '../paths.ts';
import { connection, send, sessions } from '../state/daemon.ts';
import { engines, loadEngines, useEngine, useEngineStatus } from '../state/engines.ts';
import { navigate, sessionHref } from '../state/route.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { SignInHelp } from './sign-in-help.tsx';
import { TrustQuestion } from './trust-question.tsx';
import { WorktreeChoice } from './worktree-choice.tsx';

const FolderPicker = onDemand(async () => (await import('./folder-picker.tsx')).FolderPicker);

const defaults: Settings = { level: 'edit', model: null, effort: null };

export function NewSession({ folder }: { folder: string | undefined }): ReactNode {
  const list = useStore(engines);
  const recentFolder = useStore(sessions, (all) => all?.[0]?.worktreeOf ?? all?.[0]?.cwd);
  const [cwd, setCwd] = useState(folder);
  const [picking, setPicking] = useState(false);
  const [chosenEngine, setChosenEngine] = useState<string>();
  const [chosenAccount, setChosenAccount] = useState<string>();
  const [worktree, setWorktree] = useState(false);
  const [settings, setSettings] = useState(defaults);
  // Taken once: work in another project must not change the folder under the person's hands.
  if (!cwd && recentFolder) setCwd(recentFolder);

  const engine = chosenEngine ?? list?.preferred;
  const info = useEngine(engine);

  const project = useQuery('project.inspect', cwd ? { cwd } : undefined);
  const accountId = chosenAccount ?? project.result?.accounts[engine ?? ''] ?? engine;
  const status = useEngineStatus(engine, accountId);
  const choices =
    engine && cwd ? { engine, cwd, accountId: chosenAccount, ...settings } : undefined;

  const inWorktree = worktree && project.result?.isRepository;

  async function start(message: Outgoing): Promise<boolean> {
    if (!choices) {
      setPicking(true);
      return false;
    }
    const operationId = crypto.randomUUID();
    const { sessionId } = await connection.call('session.create', {
      ...choices,
      operationId,
      worktree: inWorktree,
    });
    send({ ...message, sessionId });
    navigate(sessionHref(sessionId), { replace: location.pathname === '/new' });
    loadEngines();
    return true;
  }

  return (
    <main className="flex min-w-0 flex-1 flex-col">
      <ScreenHeader />
      <div className="flex scroller flex-1 flex-col">
        <div className="mt-auto column flex flex-col gap-3 pb-3 md:mt-[22vh]">
          <h1 className="px-1 text-2xl font-semibold tracking-tight">What should we work on?</h1>
          <button
            type="button"
            title="Choose a folder"
            className="button max-w-full self-start"
            onClick={() => setPicking(true)}
          >
            <Folder className="text-muted" />
            {cwd ? baseName(cwd) : 'Choose a folder'}
            <span className="truncate font-normal text-muted empty:hidden">{cwd}</span>
            <ChevronDown className="size-3.5 text-muted" />
          </button>
          <Composer
            draftKey="new"
            cwd={cwd}
            engine={info}
            prepare={
              choices && !inWorktree
                ? { params: choices, dependsOn: project.result?.trusted }
                : undefined
            }
            onSend={start}
          >
            {list && engine && (
              <Select
                label="Engine"
                value={engine}
                options={list.engines.map(({ engine: value, label }) => ({ value, label }))}
                onChange={(value) => {
                  setChosenEngine(value);
                  setChosenAccount(undefined);
                  setSettings(defaults);
                }}
              />
            )}
            {info && (
              <SettingsControls
                engine={info}
                settings={settings}
                accountId={accountId ?? info.engine}
                onAccount={setChosenAccount}
                onChange={(change) => setSettings({ ...settings, ...change })}
              />
            )}
          </Composer>
          {project.result?.isRepository && (
            <WorktreeChoice
              key={cwd}
              project={project.result}
              chosen={worktree}
              onChoose={setWorktree}
            />
          )}
          {status?.state === 'ready' && (
            <p className="px-1 text-xs text-muted">Paid by {status.payer}</p>
          )}
          {project.error && (
            <p role="alert" className="px-1 text-sm text-bad">
              {project.error}
            </p>
          )}
          {project.result && (
            <TrustQuestion project={project.result} onAnswered={project.refresh} />
          )}
          {info && status && status.state !== 'ready' && (
            <section aria-label="Sign in" className="card flex flex-col gap-2 p-3.5">
              <h2 className="font-medium">
                {status.state === 'signed-out'
                  ? `Sign in to ${info.label}`
                  : `${info.label} cannot start`}
              </h2>
              {(status.state !== 'signed-out' || accountId !== engine) && (
                <p className="text-sm wrap-anywhere">{status.message}</p>
              )}
              {accountId === engine && <SignInHelp key={info.engine} engine={info} />}
            </section>
          )}
        </div>
      </div>
      {picking && <FolderPicker start={cwd} onPick={setCwd} onClose={() => setPicking(false)} />}
    </main>
  );
}
