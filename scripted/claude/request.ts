/** Reads a request to the Anthropic Messages API, as Claude Code sends it. */
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { summary } from '../exchange.ts';
import type { Entry, Exchange } from '../exchange.ts';
import { positionIn } from '../position.ts';
import { spellForClaude } from './tools.ts';
import type { ClaudeContext } from './tools.ts';
import { messagesWriter } from './writer.ts';

const Texts = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).optional();

const Block = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  tool_use_id: z.string().optional(),
  content: Texts,
});
type Block = z.infer<typeof Block>;

const Message = z.object({
  role: z.string(),
  content: z.preprocess(
    (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
    z.array(Block),
  ),
});
type Message = z.infer<typeof Message>;

const Body = z.object({
  model: z.string(),
  messages: z.array(Message),
  system: Texts,
  stream: z.boolean().optional(),
  tools: z.array(z.object({ name: z.string() })).default([]),
  safeguards: z.unknown().optional(),
  output_config: z
    .object({ effort: z.string().optional(), format: z.unknown().optional() })
    .optional(),
});
type Body = z.infer<typeof Body>;

/** Claude sends context of its own in the person's role. */
const injected =
  /^(<(system-reminder|task-notification|local-command|command-)|\[(Request int|Image|SYSTEM))/;

/** A message sent during a turn reaches the model inside a note from the engine. */
const steer =
  /The user sent a new message while you were working:\n(.*?)\n\n(?:This is how|IMPORTANT)/gs;

export function claudeExchange(json: unknown, http: ServerResponse): Exchange {
  const body = Body.parse(json);
  return {
    engine: 'claude',
    model: body.model,
    effort: body.output_config?.effort,
    history: body.messages.flatMap(entriesOf),
    aside: asideOf(body),
    spell: (step) => spellForClaude(step, contextOf(body)),
    writer: (response) =>
      messagesWriter(http, response, {
        model: body.model,
        streaming: body.stream === true,
        wantsVerdicts: body.safeguards !== undefined,
      }),
  };
}

function asideOf({ messages, tools, output_config }: Body): Exchange['aside'] {
  if (JSON.stringify(output_config?.format ?? {}).includes('"title"')) {
    return { purpose: 'title', answer: '{"title":"Scripted session"}' };
  }
  const last = messages.findLast(({ role }) => role === 'user');
  if (last?.content.some(({ text }) => asksForSummary(text))) {
    return { purpose: 'compaction', answer: `<summary>${summary}</summary>` };
  }
  return tools.length === 0 ? { purpose: 'check', answer: 'OK' } : undefined;
}

function asksForSummary(text = ''): boolean {
  return text.includes('TEXT ONLY') && text.includes('<summary>');
}

function entriesOf({ role, content }: Message): Entry[] {
  if (role === 'assistant') {
    const call = content.findLast(({ type }) => type === 'tool_use');
    return [{ kind: 'response', next: positionIn(call?.id), endsTurn: !call }];
  }
  return content.flatMap((block): Entry[] => {
    const text = block.text ?? textOf(block.content);
    const steers = [...text.matchAll(steer)].map(([, said = '']): Entry => ({
      kind: 'prompt',
      text: said,
      joinsTurn: true,
    }));
    if (block.type === 'tool_result') return [{ kind: 'result', text }, ...steers];
    if (steers.length > 0 || role !== 'user' || block.type !== 'text') return steers;
    if (text.includes(summary)) return [{ kind: 'summary' }];
    if (injected.test(text) || asksForSummary(text)) return [];
    // The engine adds a line break where it joins two messages into one.
    return [{ kind: 'prompt', text: text.replace(/\n$/, ''), joinsTurn: false }];
  });
}

function contextOf({ system, messages, tools }: Body): ClaudeContext {
  const blocks = messages.flatMap(({ content }) => content);
  const texts = [textOf(system), ...blocks.map((block) => block.text ?? textOf(block.content))];
  const latest = (pattern: RegExp) =>
    texts.map((text) => text.match(pattern)?.[1]).findLast(Boolean);
  const results = new Map(blocks.map((block) => [block.tool_use_id, block.content]));
  return {
    cwd: latest(/Primary working directory: (.+)/) ?? '.',
    planFile: latest(/ (\S+[\\/]plans[\\/]\S+\.md)/),
    hasTodoWrite: tools.some(({ name }) => name === 'TodoWrite') || !!latest(/^(TodoWrite)$/m),
    calls: blocks.flatMap(({ id, name, input }) =>
      name && input ? [{ name, input, result: textOf(results.get(id)) }] : [],
    ),
  };
}

function textOf(texts: z.infer<typeof Texts>): string {
  return typeof texts === 'string'
    ? texts
    : (texts ?? []).flatMap(({ text }) => text ?? []).join('\n');
}
