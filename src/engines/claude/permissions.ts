/** Puts Claude's requests for permission to the person, and words their answers as Claude wants. */
import { readFile } from 'node:fs/promises';
import type { PermissionResult } from '@anthropic-ai/claude-agent-sdk/core';
import type { Answer } from '../../protocol/approvals.ts';
import { ruleFor, type Asker } from '../asking.ts';
import { describeEdits, hunksBetween } from '../edits.ts';
import type { Ask } from '../engine.ts';
import { asText, rowFact } from '../facts.ts';
import type { HostAsk } from './host-messages.ts';
import type { ToolInput } from './records.ts';
import { rowOfCall, toolName } from './tools.ts';

type ToolAsk = Extract<HostAsk, { kind: 'tool' }>;

export async function askPermission(
  asker: Asker,
  ask: ToolAsk,
  cwd: string,
): Promise<PermissionResult> {
  const { listener, signal, subagent } = asker;
  // The request can overtake the message that holds the call.
  const row = rowOfCall({ id: ask.toolUseID, name: ask.name, input: ask.input });
  if (row) listener.emit({ ...rowFact(row), subagent });

  const shown = await describe(ask, row, cwd);
  const rule = ask.suppressAlwaysAllowRule ? undefined : shown.rule;
  const reason = ask.decisionReason ?? (ask.blockedPath && `It reaches ${ask.blockedPath}.`);
  const answer = await listener.ask({ ...shown, rule, reason, subagent, rowId: row?.id }, signal);
  if (!answer) return { behavior: 'deny', message: 'The request was cut short.' };
  if (answer.choice === 'no') {
    const instead = answer.reason ? ` They said: ${answer.reason}` : '';
    return { behavior: 'deny', message: `The user declined.${instead}` };
  }
  return { behavior: 'allow', updatedInput: withAnswers(ask.input, answer) };
}

async function describe(
  { name, input, mcpServer }: ToolAsk,
  row: ReturnType<typeof rowOfCall>,
  cwd: string,
): Promise<Pick<Ask, 'request' | 'rule'>> {
  switch (row?.kind) {
    case 'question':
      return { request: { kind: 'question', questions: row.questions } };
    case 'plan':
      return { request: { kind: 'plan', text: row.text } };
    case 'command': {
      const request = { kind: 'command', command: row.command, cwd } as const;
      return { request, rule: input.dangerouslyDisableSandbox ? undefined : ruleFor(request) };
    }
    case 'edit': {
      const request = { kind: 'edit', ...(await preview(input)) } as const;
      return { request, rule: ruleFor(request) };
    }
    default: {
      const request = { kind: 'tool', name: toolName(name), input: asText(input) ?? '' } as const;
      if (mcpServer) return { request, rule: ruleFor(request) };
      // Claude's own tools ask for the sake of one file or address, so a rule names that.
      const target = row?.kind === 'tool' && (row.path ?? (row.action === 'web' && row.argument));
      return { request, rule: target ? `${ruleFor(request)} on ${target}` : undefined };
    }
  }
}

/** The call alone has no line numbers, and does not say what a `Write` would overwrite. */
async function preview(input: ToolInput): Promise<ReturnType<typeof describeEdits>> {
  const path = input.file_path ?? '';
  const before = await readFile(path, 'utf8').catch(() => undefined);
  const change = before === undefined ? 'add' : 'update';
  const edits = input.edits ?? [input];
  const after = input.content ?? edits.reduce(applied, before ?? '');
  // Claude also matches loosely, across line endings and kinds of quote.
  const hunks =
    after === before
      ? edits.map((edit) => hunksBetween(edit.old_string ?? '', edit.new_string ?? '')).join('')
      : hunksBetween(before ?? '', after);
  return describeEdits([{ path, change, hunks }]);
}

function applied(
  text: string,
  { old_string = '', new_string = '', replace_all }: ToolInput,
): string {
  const replacement = (): string => new_string;
  return replace_all
    ? text.replaceAll(old_string, replacement)
    : text.replace(old_string, replacement);
}

function withAnswers(
  input: ToolInput & Record<string, unknown>,
  { answers }: Answer,
): Record<string, unknown> {
  if (!answers || !input.questions) return input;
  const pairs = input.questions.map(
    ({ question }, index) => [question, answers[index]?.join(', ')] as const,
  );
  return { ...input, answers: Object.fromEntries(pairs) };
}
