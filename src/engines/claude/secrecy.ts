/** Keeps Reins's secrets, and the engines' sign-ins, from what Claude runs unasked. */
import { join, sep } from 'node:path';
import type { HookJSONOutput } from '@anthropic-ai/claude-agent-sdk/core';
import { isInside } from '../../platform/paths.ts';
import type { Level } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ShellCommand } from './host-messages.ts';
import { reachedLinks } from './reached-links.ts';

/** It shows each process's environment, and so the key that Claude runs under. */
const PROCESSES = '/proc';

/** The rules that deny Claude's file tools these files and folders. */
export function denyRules(secretPaths: string[]): string[] {
  return secretPaths.flatMap((path) => {
    // In a rule, two slashes start a full path, and a Windows drive reads as `/c`.
    const posix = path.replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`);
    const pattern = `/${posix.replaceAll('\\', '/')}`;
    return ['Read', 'Edit'].flatMap((tool) => [`${tool}(${pattern})`, `${tool}(${pattern}/**)`]);
  });
}

interface Place {
  cwd: string;
  level: Level;
  secretPaths: string[];
}

/**
 * Claude runs a command such as `grep -r` unasked if it names only paths in the project, and deny
 * rules do not stop it on its way down. So a command that could get to a secret is asked about.
 */
export async function guardCommand(
  command: ShellCommand | undefined,
  place: Place,
): Promise<HookJSONOutput> {
  const reason = command && (await reasonToAsk(command, place));
  if (!reason) return {};
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'ask',
      permissionDecisionReason: reason,
    },
  };
}

async function reasonToAsk(
  command: ShellCommand,
  { cwd, level, secretPaths }: Place,
): Promise<string | undefined> {
  if (level === 'auto' || level === 'never-ask') return undefined;
  const inProject = secretPaths.find((path) => isInside(cwd, path));
  if (inProject) return `It could read the secrets in ${inProject}, which is in this project.`;
  try {
    for await (const target of reachedLinks(command, cwd)) {
      const linked = [...secretPaths, PROCESSES].find((path) => overlap(path, target));
      if (linked) return `It could read the secrets in ${linked} through a link.`;
    }
    return undefined;
  } catch (error) {
    return `Reins could not check whether it follows a link to a secret: ${messageOf(error)}.`;
  }
}

/** Both paths are real already. A project can hold thousands of links, so the disk is not asked. */
function overlap(one: string, other: string): boolean {
  const first = join(one, sep);
  const second = join(other, sep);
  return first.startsWith(second) || second.startsWith(first);
}
