/** Decides what to answer, from the registered scripts and the history in a request. */
import { callsTools } from './exchange.ts';
import type { Action, Entry, Exchange, Response } from './exchange.ts';
import { startOf } from './position.ts';
import type { Position } from './position.ts';
import { say } from './steps.ts';
import type { Reply, Step, ToolStep } from './steps.ts';

export interface Scripts {
  byPrompt: Map<string, Reply[]>;
  fallback: ((prompt: string) => Reply[] | undefined) | undefined;
}

interface Progress {
  replies: Reply[];
  next: Position;
  /** Whether an unscripted message that joins the turn leaves this script running. */
  running: boolean;
}

export function nextResponse(scripts: Scripts, exchange: Exchange): Response {
  const { replies, next } = progressOf(scripts, exchange.history);
  return compose(replies, next, exchange.spell);
}

function progressOf(scripts: Scripts, history: Entry[]): Progress {
  const opening = history.findLastIndex((entry) => entry.kind === 'prompt' && !entry.joinsTurn);
  let progress: Progress = { replies: [], next: startOf(0), running: false };
  for (const entry of history.slice(Math.max(opening, 0))) {
    if (entry.kind === 'prompt') progress = afterPrompt(scripts, progress, entry.text);
    if (entry.kind === 'response') {
      const next = entry.next ?? startOf(progress.next.reply + 1);
      const finished = entry.endsTurn && next.reply >= progress.replies.length;
      progress = { ...progress, next, running: progress.running && !finished };
    }
    // A compaction takes the ids with it, and starting again would repeat the script's work.
    if (entry.kind === 'summary') progress = { replies: [], next: startOf(0), running: false };
  }
  return progress;
}

function afterPrompt(scripts: Scripts, progress: Progress, prompt: string): Progress {
  const own = scriptFor(scripts, prompt);
  if (!own && progress.running) return progress;
  const replies = own ?? scripts.fallback?.(prompt);
  return {
    replies: replies ?? [[say(`echo: ${prompt}`)]],
    next: startOf(0),
    running: replies !== undefined,
  };
}

/** Whole lines also match, the last first, because messages get merged or given a preface. */
function scriptFor({ byPrompt }: Scripts, prompt: string): Reply[] | undefined {
  const exact = byPrompt.get(prompt.trim());
  if (exact) return exact;
  const lines = `\n${prompt}\n`;
  return [...byPrompt]
    .map(([text, replies]) => ({ replies, at: lines.lastIndexOf(`\n${text}\n`) }))
    .filter(({ at }) => at >= 0)
    .toSorted((a, b) => b.at - a.at)[0]?.replies;
}

function compose(replies: Reply[], from: Position, spell: Exchange['spell']): Response {
  const reply = replies[from.reply] ?? [say('Done.')];
  const actions: Action[] = [];
  for (const [index, step] of reply.entries()) {
    if (index < from.step) continue;
    if (!isToolStep(step)) {
      actions.push(step);
      continue;
    }
    const spelling = spell(step);
    if (spelling.first?.length && !(index === from.step && from.prepared)) {
      const next = { reply: from.reply, step: index, prepared: true };
      return { actions: [...actions, ...spelling.first], next };
    }
    actions.push(...spelling.actions);
  }

  const next = startOf(from.reply + 1);
  const meantToGoOn = reply.some((step) => isToolStep(step) && step.kind !== 'plan');
  if (!meantToGoOn || callsTools({ actions })) return { actions, next };
  // The steps needed no call in this engine, and a response without one would end the turn.
  const following = compose(replies, next, spell);
  return { actions: [...actions, ...following.actions], next: following.next };
}

function isToolStep(step: Step): step is ToolStep {
  return !['say', 'think', 'hold', 'drop', 'fail'].includes(step.kind);
}
