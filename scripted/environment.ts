/** An environment in which both engines reach the scripted model and nothing of the person's. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface OfflineOptions {
  /** A temporary folder. Everything the engines and Reins store goes under it. */
  home: string;
  modelUrl: string;
  /** Codex's own default, a code-mode model, when left out. */
  codexModel?: string;
}

const neededOnWindows = [
  'SystemRoot',
  'SystemDrive',
  'windir',
  'ComSpec',
  'PATHEXT',
  'ProgramFiles',
];

export function offlineEnvironment(options: OfflineOptions) {
  const { home, modelUrl } = options;
  const folders = {
    TMPDIR: join(home, 'tmp'),
    CODEX_HOME: join(home, '.codex'),
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
  };
  for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true });
  writeFileSync(join(folders.CODEX_HOME, 'config.toml'), codexConfig(options));

  return {
    ...(process.platform === 'win32' && windowsEnvironment(home, folders.TMPDIR)),
    ...folders,
    // On Linux, this environment leads to no keychain anyway.
    ...(process.platform !== 'linux' && { REINS_KEYCHAIN: 'off' }),
    PATH: process.env.PATH ?? '',
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    HOME: home,
    REINS_HOME: join(home, '.reins'),
    SCRIPTED_API_KEY: 'scripted',
    ANTHROPIC_API_KEY: 'scripted',
    ANTHROPIC_BASE_URL: modelUrl,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
}

/** The named variables of this process, without those that are not set. */
export function inherited(names: string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = process.env[name];
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

function windowsEnvironment(home: string, temporary: string): Record<string, string> {
  return {
    ...inherited(neededOnWindows),
    USERPROFILE: home,
    APPDATA: join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: join(home, 'AppData', 'Local'),
    TEMP: temporary,
    TMP: temporary,
  };
}

// Tools that Reins has to turn on for everyone, such as the checklist, are left off here, so that
// a test notices when it does not.
function codexConfig({ modelUrl, codexModel }: OfflineOptions): string {
  return `${codexModel ? `model = "${codexModel}"` : ''}
model_provider = "scripted"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"

[model_providers.scripted]
name = "Scripted model"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0

# Test projects live in the temporary folder, where nothing would otherwise be outside the sandbox.
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[analytics]
enabled = false

[features]
plugins = false
apps = false
`;
}
