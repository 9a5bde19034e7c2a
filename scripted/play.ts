/** Plays a response in time: pieces, pauses, gates and cut connections. */
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Action, Writer } from './exchange.ts';
import type { Drop, Hold, Text } from './steps.ts';

/** Thrown to unwind a response that nobody can receive any more. */
class Disconnected extends Error {}

export async function play(actions: Action[], writer: Writer, http: ServerResponse): Promise<void> {
  try {
    await playActions(actions, writer, http);
  } catch (error) {
    if (!(error instanceof Disconnected)) throw error;
  }
}

async function playActions(actions: Action[], writer: Writer, http: ServerResponse): Promise<void> {
  // A refusal is an HTTP status, so nothing but waiting can come before it.
  const failure = actions.filter((action) => action.kind === 'fail').find((f) => f.remaining > 0);
  if (failure) {
    for (const action of actions.slice(0, actions.indexOf(failure))) {
      if (action.kind === 'hold') await interrupt(action, http);
    }
    failure.remaining -= 1;
    return writer.refuse(failure);
  }

  writer.begin();
  for (const action of actions) {
    if (action.kind === 'say' || action.kind === 'think') {
      await writer.text(action.kind, piecesOf(action, http));
    }
    if (action.kind === 'tool') writer.call(action);
    if (action.kind === 'hold' || action.kind === 'drop') await interrupt(action, http);
  }
  writer.end();
}

async function* piecesOf(text: Text, http: ServerResponse): AsyncGenerator<string> {
  // By code point, because half of a surrogate pair is not valid JSON text to Codex.
  const piece = new RegExp(`.{1,${text.pieceLength ?? 24}}`, 'gsu');
  for (const part of text.parts) {
    if (typeof part !== 'string') {
      await interrupt(part, http);
      continue;
    }
    for (const [delta] of part.matchAll(piece)) {
      if (http.destroyed) throw new Disconnected();
      yield delta;
      if (text.gapMs) await sleep(text.gapMs);
    }
  }
}

async function interrupt(step: Hold | Drop, http: ServerResponse): Promise<void> {
  if (step.kind === 'hold') {
    await step.work();
    if (http.destroyed) throw new Disconnected();
  } else if (!step.spent) {
    step.spent = true;
    // What was written so far must still arrive, or the engine would see no response at all.
    await new Promise((flushed) => http.write(': cut\n\n', flushed));
    http.socket?.end();
    throw new Disconnected();
  }
}
