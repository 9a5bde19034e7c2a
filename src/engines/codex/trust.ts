/** Makes Reins's trust in a folder mean to Codex what it means to the person. */
import { execFile } from 'node:child_process';
import { ReinsError } from '../../protocol/errors.ts';
import type { RunSpec } from '../engine.ts';
import type { AppServer } from './app-server.ts';

/** The part of a thread's configuration that says what of the project is loaded. */
export async function trustConfig(
  server: AppServer,
  { cwd, trusted }: RunSpec,
  env: NodeJS.ProcessEnv,
): Promise<object> {
  if (!trusted) {
    await refuseGitFilters(cwd, env);
    return { projects: { [cwd]: { trust_level: 'untrusted' } } };
  }
  // Codex wants each hook reviewed as well. Trust stands for that review, for the project's only.
  const { data } = await server.request('hooks/list', { cwds: [cwd] });
  const unreviewed = data
    .flatMap(({ hooks }) => hooks)
    .filter(
      ({ source, trustStatus }) =>
        source !== 'project' && ['untrusted', 'modified'].includes(trustStatus),
    );
  return {
    projects: { [cwd]: { trust_level: 'trusted' } },
    bypass_hook_trust: true,
    'hooks.state': Object.fromEntries(unreviewed.map(({ key }) => [key, { enabled: false }])),
  };
}

/**
 * Codex calls `git status` by itself, which runs a repository's filters. Git has no switch for
 * them.
 */
async function refuseGitFilters(cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  const args = [
    'config',
    '--show-scope',
    '--name-only',
    '--get-regexp',
    String.raw`^filter\..*\.(clean|process)$`,
  ];
  // It fails if there is no such setting, or no git.
  const found = await new Promise<string>((resolve) =>
    execFile('git', args, { cwd, env, windowsHide: true }, (_, stdout) => resolve(stdout)),
  );
  const filter = /^(?:local|worktree)\s+(.+)/m.exec(found)?.[1];
  if (!filter) return;
  const advice = 'Trust the folder (`reins new --trust`), or remove that setting.';
  throw new ReinsError(
    'conflict',
    `Codex would run the program in this repository's git setting ${filter}. ${advice}`,
  );
}
