/** Says Reins's levels in Codex's terms. */
import type { Level } from '../../protocol/engines.ts';
import type { WorkspaceWrite } from './frames.ts';

/** Every permission profile that Reins defines starts with this. */
export const PROFILE_PREFIX = 'reins-';

export interface Sandbox {
  /** The person's own `[sandbox_workspace_write]`. */
  workspace: WorkspaceWrite;
  /**
   * Paths that only a permission profile can hide. That is the last resort: under such a profile
   * even an approved command stays in the sandbox, and plain Codex cannot resume the thread.
   */
  deniedByProfile: string[];
}

/** The fields that set a level when a thread is loaded. */
export function threadAccess(level: Level, sandbox: Sandbox): object {
  return {
    ...approvalsAt(level),
    ...(profileAt(level, sandbox) ?? { sandbox: 'workspace-write' }),
  };
}

/** The fields that set a level for a turn. */
export function turnAccess(level: Level, sandbox: Sandbox): object {
  const { workspace } = sandbox;
  const sandboxPolicy = {
    type: 'workspaceWrite',
    writableRoots: workspace.writable_roots ?? [],
    networkAccess: workspace.network_access ?? false,
    excludeSlashTmp: workspace.exclude_slash_tmp ?? false,
    excludeTmpdirEnvVar: workspace.exclude_tmpdir_env_var ?? false,
  };
  return { ...approvalsAt(level), ...(profileAt(level, sandbox) ?? { sandboxPolicy }) };
}

/** What Reins lays over the person's own configuration, for one thread. No file is changed. */
export function threadConfig(sandbox: Sandbox): object {
  return {
    // The environment is the login shell's already, and a second login would reset its PATH.
    allow_login_shell: false,
    // Otherwise a message that joins a turn cuts off the text being streamed, for good.
    'features.instant_interrupt': false,
    'tools.update_plan.enabled': true,
    ...(sandbox.deniedByProfile.length > 0 && denyingProfiles(sandbox)),
  };
}

function approvalsAt(level: Level): object {
  return {
    approvalPolicy: level === 'never-ask' ? 'never' : 'on-request',
    // Some accounts have a model approve by default.
    approvalsReviewer: 'user',
  };
}

/** `edit` has none of Codex's own, because `:workspace` ignores `[sandbox_workspace_write]`. */
function profileAt(level: Level, { deniedByProfile }: Sandbox): object | undefined {
  if (level === 'auto' || level === 'never-ask') return { permissions: ':danger-full-access' };
  if (deniedByProfile.length > 0) return { permissions: PROFILE_PREFIX + level };
  return level === 'read-only' ? { permissions: ':read-only' } : undefined;
}

function denyingProfiles({ workspace, deniedByProfile }: Sandbox): object {
  const denied = Object.fromEntries(deniedByProfile.map((path) => [path, 'deny']));
  const filesystem = {
    ...Object.fromEntries((workspace.writable_roots ?? []).map((root) => [root, 'write'])),
    ...(workspace.exclude_slash_tmp && { ':slash_tmp': 'read' }),
    ...(workspace.exclude_tmpdir_env_var && { ':tmpdir': 'read' }),
    ...denied,
  };
  const network = { enabled: workspace.network_access ?? false };
  return {
    default_permissions: ':read-only',
    permissions: {
      [`${PROFILE_PREFIX}read-only`]: { extends: ':read-only', filesystem: denied },
      [`${PROFILE_PREFIX}edit`]: { extends: ':workspace', filesystem, network },
    },
  };
}
