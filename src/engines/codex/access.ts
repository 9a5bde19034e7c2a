import { sandboxCanHideFolders } from '../../platform/sandbox.ts';
import type { Level } from '../../protocol/engines.ts';
import type { WorkspaceWrite } from './frames.ts';

const ACCESS: Record<Level, { approvalPolicy: string; permissions: string }> = {
  'read-only': { approvalPolicy: 'on-request', permissions: ':read-only' },
  edit: { approvalPolicy: 'on-request', permissions: 'reins-edit' },
  auto: { approvalPolicy: 'on-request', permissions: ':danger-full-access' },
  'never-ask': { approvalPolicy: 'never', permissions: ':danger-full-access' },
};

/** The fields that set a level, on a thread and on a turn alike. */
export function accessAt(level: Level): object {
  // Some accounts have a model approve by default.
  return { ...ACCESS[level], approvalsReviewer: 'user' };
}

/** What Reins lays over the person's own configuration, for one thread. No file is changed. */
export function threadConfig(reinsHome: string, own: WorkspaceWrite): object {
  // A profile takes no notice of `[sandbox_workspace_write]`, so that is carried over.
  const network = { enabled: own.network_access ?? false };
  const filesystem = {
    ...Object.fromEntries((own.writable_roots ?? []).map((root) => [root, 'write'])),
    ...(own.exclude_slash_tmp && { ':slash_tmp': 'read' }),
    ...(own.exclude_tmpdir_env_var && { ':tmpdir': 'read' }),
    // Once anything is hidden, even an approved command stays in the sandbox, and would be offline
    // if the sandbox is. But a sandbox that is offline cannot reach the daemon to use its secret.
    ...(network.enabled && sandboxCanHideFolders && { [reinsHome]: 'deny' }),
  };
  return {
    // The environment is the login shell's already, and a second login would reset its PATH.
    allow_login_shell: false,
    default_permissions: ':read-only',
    permissions: { 'reins-edit': { extends: ':workspace', filesystem, network } },
    // Otherwise a message that joins a turn cuts off the text being streamed, for good.
    'features.instant_interrupt': false,
    'tools.update_plan.enabled': true,
  };
}
