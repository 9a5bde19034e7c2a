/** Spells steps with Claude Code's tools. */
import { resolve } from 'node:path';
import { tool } from '../exchange.ts';
import type { Spelling } from '../exchange.ts';
import { optionsOf, say } from '../steps.ts';
import type { ChecklistItem, Question, ToolStep } from '../steps.ts';

export interface ClaudeContext {
  cwd: string;
  planFile: string | undefined;
  hasTodoWrite: boolean;
  calls: { name: string; input: Record<string, unknown>; result: string }[];
}

export function spellForClaude(step: ToolStep, context: ClaudeContext): Spelling {
  const use = (name: string, input: object | string) => ({ actions: [tool(name, input)] });
  const absolute = (path: string) => resolve(context.cwd, path);
  switch (step.kind) {
    case 'run':
      return use('Bash', { command: step.command, run_in_background: step.background });
    case 'read':
      return use('Read', { file_path: absolute(step.path) });
    case 'write':
      return use('Write', { file_path: absolute(step.path), content: step.content });
    case 'edit':
      return use('Edit', {
        file_path: absolute(step.path),
        old_string: step.oldText,
        new_string: step.newText,
      });
    case 'ask':
      return use('AskUserQuestion', { questions: step.questions.map(question) });
    case 'ask-later':
      return { actions: [say(step.question.question)] };
    case 'plan':
      if (!context.planFile) throw new Error('plan() needs a session in plan mode.');
      return {
        first: [tool('Write', { file_path: context.planFile, content: step.text })],
        ...use('ExitPlanMode', {}),
      };
    case 'checklist':
      if (!context.hasTodoWrite) return taskChanges(step.items, context);
      return use('TodoWrite', {
        todos: step.items.map(({ text, status }) => ({ content: text, activeForm: text, status })),
      });
    case 'subagent':
      return use('Agent', {
        description: step.prompt.slice(0, 40),
        prompt: step.prompt,
        run_in_background: step.background ?? false,
      });
    case 'mcp':
      return use(`mcp__${step.server}__${step.tool}`, step.args);
    case 'call':
      return use(step.name, step.input);
  }
}

function question(asked: Question): object {
  return {
    question: asked.question,
    header: asked.header ?? 'Question',
    multiSelect: asked.multiSelect ?? false,
    options: optionsOf(asked),
  };
}

/** The task tools change one item at a time, by an id that only the engine can give. */
function taskChanges(items: ChecklistItem[], { calls }: ClaudeContext): Spelling {
  const byId = new Map<unknown, { subject: unknown; status: unknown }>();
  for (const { name, input, result } of calls) {
    const createdId = name === 'TaskCreate' && result.match(/#(\d+)/)?.[1];
    if (createdId) byId.set(createdId, { subject: input.subject, status: 'pending' });
    const updated = name === 'TaskUpdate' && byId.get(input.taskId);
    if (updated) updated.status = input.status;
  }
  const tasks = [...byId].filter(([, task]) => task.status !== 'deleted');
  return {
    first: items
      .filter(({ text }) => !tasks.some(([, task]) => task.subject === text))
      .map(({ text }) => tool('TaskCreate', { subject: text, description: text })),
    actions: tasks.flatMap(([taskId, task]) => {
      const status = items.find(({ text }) => text === task.subject)?.status ?? 'deleted';
      return status === task.status ? [] : [tool('TaskUpdate', { taskId, status })];
    }),
  };
}
