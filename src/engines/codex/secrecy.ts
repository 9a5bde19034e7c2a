import { existsSync } from 'node:fs';
import { matchesGlob } from 'node:path';
import { sandboxKind } from '../../platform/sandbox.ts';
import { CLAUDE_KEY_VARIABLES } from '../claude/accounts.ts';
import type { EngineContext, RunSpec } from '../engine.ts';
import { secretPaths } from '../secret-paths.ts';
import type { Sandbox } from './access.ts';
import type { AppServer } from './app-server.ts';
import type { EnvironmentPolicy, WorkspaceWrite } from './frames.ts';
import { cannotBeAvoided, SandboxWrapper, withWrapper } from './sandbox-wrapper.ts';

/** Keeps Reins's secrets, and the engines' sign-ins, from the commands that Codex runs unasked. */
export class Secrecy {
  readonly #context: EngineContext;
  readonly #binary: () => string;
  readonly #wrapper: SandboxWrapper | undefined;
  readonly #probes = new WeakMap<AppServer, Promise<boolean>>();

  constructor(context: EngineContext, binary: () => string) {
    this.#context = context;
    this.#binary = binary;
    if (sandboxKind === 'bubblewrap') this.#wrapper = new SandboxWrapper(context.reinsHome);
  }

  /** The person's environment, as an app-server needs it. */
  serverEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    return this.#wrapper ? { ...env, PATH: withWrapper(this.#install(env), env.PATH) } : env;
  }

  /** The sandbox of a thread, and the part of its configuration that sets its commands' variables. */
  async forThread(
    server: AppServer,
    spec: RunSpec,
    workspace: WorkspaceWrite,
  ): Promise<{ sandbox: Sandbox; config: object }> {
    const env = await this.#context.environment();
    const policy = await environmentPolicy(server, spec);
    const folders = this.#install(env);

    // MCP servers still get these keys, and so do commands if the person's configuration sets them.
    const blanked = CLAUDE_KEY_VARIABLES.filter((name) => env[name] && !policy.set?.[name]);
    const variables = Object.fromEntries(blanked.map((name) => [name, '']));
    const path = fateOfPath(policy);
    if (this.#wrapper && path === 'replaced')
      variables.PATH = withWrapper(folders, policy.set?.PATH);

    const isHiddenByWrapper =
      path !== 'dropped' &&
      cannotBeAvoided(folders, writableRoots(spec.cwd, workspace, env)) &&
      (await this.#usesWrapper(server, folders));
    const needsProfile = this.#wrapper ? !isHiddenByWrapper : this.#seatbeltNeedsProfile(workspace);
    const denied = needsProfile ? secretPaths(this.#context, env).filter(existsSync) : [];
    return {
      sandbox: { workspace, deniedByProfile: denied },
      config: { 'shell_environment_policy.set': variables },
    };
  }

  close(): void {
    this.#wrapper?.remove();
  }

  #install(env: NodeJS.ProcessEnv): string[] {
    return this.#wrapper?.install(this.#binary(), secretPaths(this.#context, env)) ?? [];
  }

  /** Tried once for each app-server, since another version of Codex may find `bwrap` another way. */
  #usesWrapper(server: AppServer, folders: string[]): Promise<boolean> {
    const probe =
      this.#probes.get(server) ??
      server
        .request('command/exec', {
          command: ['/bin/sh', '-c', 'test -e "$0"', this.#wrapper?.marker],
          cwd: '/',
          env: { PATH: withWrapper(folders) },
          sandboxPolicy: { type: 'readOnly', networkAccess: false },
        })
        // Where no sandbox can start at all, no command runs unasked.
        .then(
          ({ exitCode }) => exitCode !== 0,
          () => true,
        );
    this.#probes.set(server, probe);
    return probe;
  }

  /** A sandbox that is offline can reach neither the keychain nor the daemon. */
  #seatbeltNeedsProfile({ network_access = false }: WorkspaceWrite): boolean {
    return sandboxKind === 'seatbelt' && (network_access || this.#context.hasKeysOutsideKeychain());
  }
}

/** Codex itself reads a project's configuration only for a thread that is told to trust it. */
async function environmentPolicy(
  server: AppServer,
  { cwd, trusted }: RunSpec,
): Promise<EnvironmentPolicy> {
  const { layers = [] } = await server.request('config/read', { cwd, includeLayers: true });
  // The layer that takes precedence comes first.
  return layers
    .filter(({ name }) => trusted || name.type !== 'project')
    .map(({ config }) => config.shell_environment_policy ?? {})
    .reduceRight(
      (lower, higher) => ({
        ...lower,
        ...higher,
        set: { ...lower.set, ...higher.set },
        filters: { ...lower.filters, ...higher.filters },
      }),
      {},
    );
}

/** Codex finds the wrapper on a command's own PATH. It excludes, then sets, then keeps what is included. */
function fateOfPath(policy: EnvironmentPolicy): 'inherited' | 'replaced' | 'dropped' {
  const { inherit, set, exclude = [], include_only = [], filters = {} } = policy;
  const patterns = (action: string): string[] =>
    Object.keys(filters).filter((pattern) => filters[pattern] === action);
  const namesPath = (pattern: string): boolean => matchesGlob('PATH', pattern.toUpperCase());
  const included = [...include_only, ...patterns('include')];
  if (included.length > 0 && !included.some(namesPath)) return 'dropped';
  const isExcluded = [...exclude, ...patterns('exclude')].some(namesPath);
  return isExcluded || inherit === 'none' || set?.PATH !== undefined ? 'replaced' : 'inherited';
}

function writableRoots(cwd: string, workspace: WorkspaceWrite, env: NodeJS.ProcessEnv): string[] {
  const roots = [cwd, ...(workspace.writable_roots ?? [])];
  if (!workspace.exclude_slash_tmp) roots.push('/tmp');
  if (!workspace.exclude_tmpdir_env_var && env.TMPDIR) roots.push(env.TMPDIR);
  return roots;
}
