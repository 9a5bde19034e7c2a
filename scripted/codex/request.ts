/** Reads a request to the OpenAI Responses API, as Codex sends it. */
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import { summary } from '../exchange.ts';
import type { Entry, Exchange } from '../exchange.ts';
import { positionIn } from '../position.ts';
import { spellForCodex } from './tools.ts';
import type { CodexContext } from './tools.ts';
import { responsesWriter } from './writer.ts';

const Part = z.object({ text: z.string().optional(), encrypted_content: z.string().optional() });
const Content = z.union([z.string(), z.array(Part)]).nullish();

const Item = z.object({
  type: z.string().optional(),
  id: z.string().optional(),
  call_id: z.string().nullish(),
  role: z.string().optional(),
  name: z.string().optional(),
  author: z.string().optional(),
  content: Content,
  output: Content,
});
type Item = z.infer<typeof Item>;

const Body = z.object({
  model: z.string(),
  input: z.array(Item),
  reasoning: z.object({ effort: z.string().optional() }).nullish(),
  client_metadata: z.object({ 'x-codex-turn-metadata': z.string() }).optional(),
});

const Turn = z.object({
  request_kind: z.string().optional(),
  turn_started_at_unix_ms: z.number().optional(),
});

/** Codex sends context of its own in the person's role. */
const injected = /^(# AGENTS\.md instructions|<([a-z]+_[a-z_]+|skill)[ >][^]*<\/\2>\s*$)/;

export function codexExchange(json: unknown, http: ServerResponse): Exchange {
  const body = Body.parse(json);
  const turn = Turn.parse(JSON.parse(body.client_metadata?.['x-codex-turn-metadata'] ?? '{}'));
  const compacting = turn.request_kind === 'compaction';
  const items = compacting ? body.input.slice(0, -1) : body.input;
  return {
    engine: 'codex',
    model: body.model,
    effort: body.reasoning?.effort,
    history: historyOf(items, turn.turn_started_at_unix_ms ?? Infinity),
    aside: compacting ? { purpose: 'compaction', answer: summary } : undefined,
    spell: (step) => spellForCodex(step, contextOf(items)),
    writer: (response) => responsesWriter(http, response),
  };
}

function historyOf(items: Item[], turnStartedAt: number): Entry[] {
  const history: Entry[] = [];
  let turnIsOpen = false;
  for (const item of items) {
    const text = textOf(item.content);
    if (item.role === 'user' && text.endsWith(summary)) {
      history.push({ kind: 'summary' });
    } else if (item.role === 'user' && !injected.test(text)) {
      history.push({ kind: 'prompt', text, joinsTurn: turnIsOpen });
      turnIsOpen ||= createdAt(item) >= turnStartedAt;
    } else if (item.type === 'agent_message' && text.startsWith('Message Type: NEW_TASK')) {
      history.push({ kind: 'prompt', text: text.replace(/^.*?Payload:\n/s, ''), joinsTurn: false });
    } else if (item.type?.endsWith('_call_output')) {
      history.push({ kind: 'result', text: textOf(item.output) });
    } else if (item.type?.endsWith('_call') || item.role === 'assistant') {
      const next = positionIn(item.call_id ?? item.id);
      if (next) history.push({ kind: 'response', next, endsTurn: item.role === 'assistant' });
    }
  }
  return history;
}

/** Only the time in its UUIDv7 tells a steer from a prompt that follows a killed turn. */
function createdAt({ id = '' }: Item): number {
  return Number.parseInt(id.replace(/^msg_|-/g, '').slice(0, 12), 16);
}

function contextOf(items: Item[]): CodexContext {
  const texts = items.map((item) => textOf(item.content));
  const spawns = items.filter((item) => item.name === 'spawn_agent' && item.call_id);
  const spawned = items.findLast((item) => item.output && item.call_id === spawns.at(-1)?.call_id);
  return {
    codeMode: items.some((item) => item.type === 'additional_tools'),
    cwd: texts.map((text) => text.match(/<cwd>(.*?)<\/cwd>/)?.[1]).findLast(Boolean) ?? '.',
    spawnCount: spawns.length,
    lastChild: textOf(spawned?.output).match(/"(?:task_name|agent_id)":"(.*?)"/)?.[1],
    finishedChildren: items.flatMap((item, index) =>
      item.author && texts[index]?.startsWith('Message Type: FINAL_ANSWER') ? [item.author] : [],
    ),
  };
}

function textOf(content: z.infer<typeof Content>): string {
  if (typeof content === 'string') return content;
  return (content ?? [])
    .map((part) => part.text ?? part.encrypted_content ?? '')
    .filter((text) => text && !/^<\/?image\b/.test(text))
    .reduce((all, text) => (!all || all.endsWith('\n') ? all + text : `${all}\n${text}`), '');
}
