/** An added account is an app-server of its own, in a home that shares all but its sign-in. */
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { share } from '../../platform/links.ts';
import type { Limit } from '../../protocol/accounts.ts';
import type { Credentials } from '../engine.ts';
import type { AccountInfo, RateLimits } from './frames.ts';

/** Without the shared locks, a second writer would be let into a thread. */
const SHARED_FOLDERS = ['sessions', 'archived_sessions', 'thread-writer-locks', 'rules'];
const SHARED_IF_THERE = ['config.toml', 'hooks.json', 'AGENTS.md', 'skills'];

/** The setting under which Codex writes a key to no file. */
export const KEY_IN_MEMORY = 'cli_auth_credentials_store="ephemeral"';

export const codexHome = (env: NodeJS.ProcessEnv): string =>
  env.CODEX_HOME || join(homedir(), '.codex');

export const hasSavedSignIn = (env: NodeJS.ProcessEnv): boolean =>
  existsSync(join(codexHome(env), 'auth.json'));

export const providerOf = ({ kind }: Credentials): string =>
  kind === 'provider' ? 'reins' : 'openai';

/** A key goes to the server once it runs, so it is in no environment, command line or file. */
export function profileFor(
  account: Credentials,
  hasKey: boolean,
  env: NodeJS.ProcessEnv,
): { env: NodeJS.ProcessEnv; settings: string[] } {
  const { folder, kind, model } = account;
  const home = codexHome(env);
  for (const name of SHARED_FOLDERS) mkdirSync(join(home, name), { recursive: true });
  for (const name of [...SHARED_FOLDERS, ...SHARED_IF_THERE])
    share(join(home, name), join(folder, name));
  const provider = providerSetting(account, `requires_openai_auth=${hasKey}`);
  return {
    env: {
      ...env,
      CODEX_HOME: folder,
      CODEX_SQLITE_HOME: env.CODEX_SQLITE_HOME ?? home,
      OPENAI_API_KEY: undefined,
      CODEX_API_KEY: undefined,
    },
    settings: [
      kind === 'sign-in' ? 'cli_auth_credentials_store="file"' : KEY_IN_MEMORY,
      `model_provider="${providerOf(account)}"`,
      ...(kind === 'provider' ? [provider, `model=${JSON.stringify(model)}`] : []),
    ],
  };
}

/** Plain Codex does not know a provider that was added to Reins. Its key is never printed. */
export async function terminalOptions(account: Credentials | undefined): Promise<string[]> {
  if (account?.kind !== 'provider') return [];
  const hasKey = (await account.readKey()) !== undefined;
  const authentication = hasKey ? 'env_key="PROVIDER_API_KEY"' : 'requires_openai_auth=false';
  const settings = [
    providerSetting(account, authentication),
    `model_provider=${providerOf(account)}`,
    `model=${JSON.stringify(account.model)}`,
  ];
  return settings.flatMap((setting) => ['-c', setting]);
}

function providerSetting({ baseUrl }: Credentials, authentication: string): string {
  return `model_providers.reins={name="Provider",base_url=${JSON.stringify(baseUrl)},${authentication}}`;
}

export function payerOf(account: AccountInfo | null, provider: string | null | undefined): string {
  if (account?.type === 'chatgpt')
    return `ChatGPT ${account.planType ?? ''}, ${account.email ?? 'signed in'}`;
  if (provider === 'reins') return 'a model provider';
  return provider && provider !== 'openai' ? `the provider "${provider}"` : 'an OpenAI API key';
}

export function limitsOf({ limitName, primary, secondary }: RateLimits): Limit[] {
  return [primary, secondary].flatMap((window) => {
    if (!window) return [];
    const hours = (window.windowDurationMins ?? 0) / 60;
    const length =
      hours >= 48
        ? `${Math.round(hours / 24)} days`
        : hours
          ? `${Math.round(hours * 10) / 10} hours`
          : 'Limit';
    return {
      name: limitName ? `${limitName}, ${length}` : length,
      usedPercent: window.usedPercent,
      resetsAt: window.resetsAt ? window.resetsAt * 1000 : null,
    };
  });
}
