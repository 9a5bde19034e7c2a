/** Keeps Reins's secrets, and the engines' sign-ins, from what Claude runs unasked. */
import { globSync } from 'node:fs';
import { isAbsolute, join, resolve, sep } from 'node:path';
import type { HookJSONOutput } from '@anthropic-ai/claude-agent-sdk/core';
import { isInside } from '../../platform/paths.ts';
import type { Level } from '../../protocol/engines.ts';
import type { ShellCommand } from './host-messages.ts';

/** Claude asks before it follows a link that a command names, but not one that the command finds. */
const FOLLOWS_LINKS = [
  /grep\b[^|;&]*\s(-[a-zA-Z]*R|--der)/,
  /\brg\b[^|;&]*\s(-[a-zA-Z]*L|--follow)/,
  /(^|[|;&(\n])\s*diff\s/,
];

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
export function guardCommand(command: ShellCommand | undefined, place: Place): HookJSONOutput {
  const reason = command && reasonToAsk(command, place);
  if (!reason) return {};
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'ask',
      permissionDecisionReason: reason,
    },
  };
}

function reasonToAsk(
  command: ShellCommand,
  { cwd, level, secretPaths }: Place,
): string | undefined {
  if (level === 'auto' || level === 'never-ask') return undefined;
  const inProject = secretPaths.find((path) => isInside(cwd, path));
  if (inProject) return `It could read the secrets in ${inProject}, which is in this project.`;
  if (FOLLOWS_LINKS.some((pattern) => pattern.test(command.text)))
    return 'It follows links, which can lead out of the project.';
  const links = linksBehindWildcards(command);
  const linked = secretPaths.find((path) =>
    links.some((link) => isInside(link, path) || isInside(path, link)),
  );
  return linked && `It could read the secrets in ${linked} through a link.`;
}

/** The links that the shell meets when it expands a command's wildcards. */
function linksBehindWildcards({ text, cwd }: ShellCommand): string[] {
  const words = text.replaceAll(/["']/g, '').split(/[\s|;&()<>]+/);
  let folder = cwd;
  return words.flatMap((word, index) => {
    if (words[index - 1] === 'cd') folder = resolve(folder, word);
    return /[*?[]/.test(word)
      ? linksAlong(isAbsolute(word) ? sep : folder, word.split('/').filter(Boolean))
      : [];
  });
}

/** Expands one part of a path at a time, since Node's own expansion does not go through a link. */
function linksAlong(folder: string, [part, ...rest]: string[]): string[] {
  if (part === undefined) return [];
  if (part === '.' || part === '..') return linksAlong(join(folder, part), rest);
  const entries = globSync(part.replaceAll(/\*+/g, '*'), { cwd: folder, withFileTypes: true });
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    const further = entry.isFile() ? [] : linksAlong(path, rest);
    return entry.isSymbolicLink() ? [path, ...further] : further;
  });
}
