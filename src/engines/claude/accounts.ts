/**
 * Claude under each kind of account. Reins never reads a token: it only says which folder or key to
 * use.
 */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { AccountInfo } from '@anthropic-ai/claude-agent-sdk';
import type { Credentials } from '../engine.ts';
import { readJson } from '../files.ts';
import { sideFolder } from './transcripts.ts';

export const CLAUDE_KEY_VARIABLES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
];

const OTHER_CREDENTIALS = [
  ...CLAUDE_KEY_VARIABLES,
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_USE_FOUNDRY',
];

export const claudeHome = (env: NodeJS.ProcessEnv): string =>
  env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');

export function environmentOf(
  { kind, folder, baseUrl, model }: Credentials,
  key: string | undefined,
  own: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const env = Object.fromEntries(
    Object.entries(own).filter(([name]) => !OTHER_CREDENTIALS.includes(name)),
  );
  if (kind === 'sign-in') return { ...env, CLAUDE_CONFIG_DIR: folder };
  // Otherwise a key or a key helper in the person's settings is sent too, or in this one's place.
  env.CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST = '1';
  if (kind === 'key') return { ...env, ANTHROPIC_API_KEY: key ?? '' };
  delete env.ANTHROPIC_CUSTOM_HEADERS;
  const aliases = [
    'MODEL',
    'DEFAULT_OPUS_MODEL',
    'DEFAULT_SONNET_MODEL',
    'DEFAULT_HAIKU_MODEL',
  ].map((name) => [`ANTHROPIC_${name}`, model ?? ''] as const);
  // With no token of its own, a provider would be sent the person's sign-in.
  return {
    ...env,
    ...Object.fromEntries(aliases),
    ANTHROPIC_BASE_URL: baseUrl ?? '',
    ANTHROPIC_AUTH_TOKEN: key ?? 'none',
  };
}

/** Claude prefers a key in the environment to a subscription, which would bill the person unasked. */
export async function preferSignIn(
  binary: string,
  env: NodeJS.ProcessEnv,
): Promise<NodeJS.ProcessEnv> {
  const { ANTHROPIC_API_KEY: key, ...keyless } = env;
  if (!key || !maySignIn(env)) return env;
  const isSignedIn = await new Promise((resolve) =>
    execFile(binary, ['auth', 'status'], { env: keyless, windowsHide: true }, (error) =>
      resolve(!error),
    ),
  );
  return isSignedIn ? keyless : env;
}

/** Spares asking, which takes a process. On macOS the sign-in itself is in the keychain. */
function maySignIn(env: NodeJS.ProcessEnv): boolean {
  const state = readJson<{ oauthAccount?: unknown }>(
    join(env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'),
  );
  return (
    !!(env.CLAUDE_CODE_OAUTH_TOKEN ?? state?.oauthAccount) ||
    existsSync(join(claudeHome(env), '.credentials.json'))
  );
}

export function payerOf({
  apiProvider = 'firstParty',
  apiKeySource = 'none',
  tokenSource,
  subscriptionType,
  email,
}: AccountInfo): string {
  if (apiProvider !== 'firstParty') return `the provider "${apiProvider}"`;
  if (tokenSource === 'ANTHROPIC_AUTH_TOKEN') return 'a model provider';
  if (apiKeySource !== 'none') return 'an Anthropic API key';
  return [subscriptionType ?? 'a Claude sign-in', email].filter(Boolean).join(', ');
}

/** A folder sees only its own transcripts, so one moves with its session. */
export function moveTranscript(path: string, home: string): void {
  const place = join(home, relative(join(path, '../../..'), path));
  if (place === path || existsSync(place)) return;
  mkdirSync(dirname(place), { recursive: true });
  if (existsSync(sideFolder(path))) move(sideFolder(path), sideFolder(place));
  move(path, place);
}

function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch {
    // They are on different disks.
    cpSync(from, `${to}.part`, { recursive: true });
    renameSync(`${to}.part`, to);
    rmSync(from, { recursive: true });
  }
}
