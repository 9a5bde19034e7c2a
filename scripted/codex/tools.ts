/** Spells steps with Codex's tools: direct calls for gpt-5.5, JavaScript for the newer models. */
import { tool } from '../exchange.ts';
import type { Call, Spelling } from '../exchange.ts';
import { optionsOf, say } from '../steps.ts';
import type { Question, ToolStep } from '../steps.ts';
import { editPatch, writePatch } from './patch.ts';

export interface CodexContext {
  codeMode: boolean;
  cwd: string;
  spawnCount: number;
  lastChild: string | undefined;
  finishedChildren: string[];
}

/** Long enough that a script never runs ahead of an approval or a child that a test is holding. */
const patienceMs = 3_600_000;

export function spellForCodex(step: ToolStep, context: CodexContext): Spelling {
  const use = (name: string, input: object | string): Spelling => ({
    actions: [context.codeMode ? inCodeMode(name, input) : tool(name, input)],
  });
  switch (step.kind) {
    case 'run':
      return use('exec_command', {
        cmd: step.command,
        yield_time_ms: step.background ? 250 : 30_000,
        ...(step.escalate && {
          sandbox_permissions: 'require_escalated',
          justification: 'This command needs to run outside the sandbox.',
        }),
      });
    case 'read':
      return use('exec_command', { cmd: `cat ${quoted(step.path)}` });
    case 'write':
      return use('apply_patch', writePatch(step, context.cwd));
    case 'edit':
      return use('apply_patch', editPatch(step, context.cwd));
    case 'ask':
      return use('message_user.request_user_input', { questions: step.questions.map(question) });
    case 'ask-later':
      return {
        actions: [context.codeMode ? askLater(step.question) : say(step.question.question)],
      };
    case 'plan':
      return { actions: [say(`<proposed_plan>\n${step.text}\n</proposed_plan>`)] };
    case 'checklist':
      return use('update_plan', {
        plan: step.items.map(({ text, status }) => ({ step: text, status })),
      });
    case 'subagent':
      return subagent(step, context);
    case 'mcp': {
      // Reins gives Codex its own tools as dynamic tools, whose namespace has no prefix.
      const namespace = step.server === 'reins' ? step.server : `mcp__${step.server}`;
      return use(`${namespace}.${step.tool}`.replaceAll('-', '_'), step.args);
    }
    case 'call':
      return { actions: [tool(step.name, step.input)] };
  }
}

function inCodeMode(name: string, input: object | string): Call {
  const source = [
    `// @exec: {"yield_time_ms": ${patienceMs}}`,
    `const result = await tools.${name.replace('.', '__')}(${JSON.stringify(input)});`,
    `if (String(result).startsWith('data:image/')) image(result);`,
    `else text(result?.output ?? result);`,
  ];
  return tool('exec', source.join('\n'));
}

function question(asked: Question, index: number): object {
  return {
    id: `q${index + 1}`,
    header: asked.header ?? 'Question',
    question: asked.question,
    options: optionsOf(asked),
  };
}

function askLater(asked: Question): Call {
  const labels = optionsOf(asked).map(({ label }) => label);
  const options = labels.length > 0 ? labels : undefined;
  return tool('request_user_input_async', { questions: [{ title: asked.question, options }] });
}

function subagent(step: ToolStep & { kind: 'subagent' }, context: CodexContext): Spelling {
  const { codeMode, spawnCount, lastChild = '', finishedChildren } = context;
  const message = step.prompt;
  const spawn = codeMode
    ? tool('collaboration.spawn_agent', { task_name: `task_${spawnCount + 1}`, message })
    : tool('multi_agent_v1.spawn_agent', { message });
  if (step.background) return { actions: [spawn] };

  const wait = codeMode
    ? tool('collaboration.wait_agent', { timeout_ms: patienceMs })
    : tool('multi_agent_v1.wait_agent', { targets: [lastChild], timeout_ms: patienceMs });
  // The newer wait is for the next message, so it would hang on a child that has answered.
  return { first: [spawn], actions: finishedChildren.includes(lastChild) ? [] : [wait] };
}

function quoted(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`;
}
