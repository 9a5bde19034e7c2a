import { join } from 'node:path';
import { realPath } from '../platform/paths.ts';
import { claudeHome } from './claude/accounts.ts';
import { codexHome } from './codex/profile.ts';
import type { EngineContext } from './engine.ts';

/** What agents of both engines are denied: Reins's home, and the engines' tokens for every account. */
export function secretPaths(context: EngineContext, env: NodeJS.ProcessEnv): string[] {
  const codex = [codexHome(env), ...context.accountFolders('codex')];
  const claude = [claudeHome(env), ...context.accountFolders('claude')];
  return [
    context.reinsHome,
    ...codex.map((folder) => join(folder, 'auth.json')),
    ...claude.map((folder) => join(folder, '.credentials.json')),
  ].map(realPath);
}
