import type { EffortLevel, Options, PermissionMode } from '@anthropic-ai/claude-agent-sdk/core';
import type { Level } from '../../protocol/engines.ts';
import type { RunSpec } from '../engine.ts';
import { denyRules } from './secrecy.ts';

export const MODES: Record<Level, PermissionMode> = {
  'read-only': 'plan',
  edit: 'acceptEdits',
  auto: 'auto',
  'never-ask': 'bypassPermissions',
};

/** Under the default of 30 days, merely starting Claude deletes the person's older transcripts. */
const KEEP_DAYS = 36_500;

export function optionsFor(spec: RunSpec, secretPaths: string[]): Options {
  const { level, model, effort } = spec.settings;
  return {
    cwd: spec.cwd,
    model: model ?? spec.account?.model ?? undefined,
    effort: (effort ?? undefined) as EffortLevel | undefined,
    permissionMode: MODES[level],
    allowDangerouslySkipPermissions: level === 'never-ask',
    askWhenAutoModeCannotCheck: true,
    settingSources: spec.trusted ? ['user', 'project', 'local'] : ['user'],
    settings: {
      cleanupPeriodDays: KEEP_DAYS,
      // The person's own settings must not send a provider's key elsewhere.
      ...(spec.account?.baseUrl && { env: { ANTHROPIC_BASE_URL: spec.account.baseUrl } }),
      // Otherwise plan mode runs commands that write, unasked.
      useAutoModeDuringPlan: false,
      permissions: { deny: denyRules(secretPaths) },
    },
    systemPrompt: { type: 'preset', preset: 'claude_code' },

    includePartialMessages: true,
    forwardSubagentText: true,
  };
}

export function environmentFor(own: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // One tool that takes the whole checklist, unless the person has chosen otherwise.
  const checklist = { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1', CLAUDE_CODE_ENABLE_TASKS: '0' };
  return {
    ...(own.CLAUDE_CODE_ENABLE_TODO_TOOLS === undefined && checklist),
    ...own,

    // A message must be on disk before the model sees it, or its absence would prove nothing.
    CLAUDE_CODE_EAGER_FLUSH: '1',
    CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1',
    // Only the person continues a turn that was cut short.
    CLAUDE_CODE_RESUME_INTERRUPTED_TURN: undefined,
  };
}
