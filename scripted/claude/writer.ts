/** Writes a response of the Anthropic Messages API, streamed or whole. */
import type { ServerResponse } from 'node:http';
import { usage } from '../exchange.ts';
import type { Response, Writer } from '../exchange.ts';
import { beginEvents, sendEvent, sendJson } from '../http.ts';
import { newId } from '../position.ts';
import type { FailureKind } from '../steps.ts';

interface Wanted {
  model: string;
  streaming: boolean;
  /** Auto mode and plan mode ask the API to judge each tool call. */
  wantsVerdicts: boolean;
}

const errors: Record<FailureKind, object> = {
  auth: { type: 'authentication_error', message: 'invalid x-api-key' },
  'usage-limit': { type: 'rate_limit_error', message: 'The usage limit has been reached.' },
  server: { type: 'api_error', message: 'The scripted model failed, as its script asks.' },
};

const signature = btoa('scripted');

export function messagesWriter(http: ServerResponse, { next }: Response, wanted: Wanted): Writer {
  const { model, streaming, wantsVerdicts } = wanted;
  const message = { id: newId('msg', next), type: 'message', role: 'assistant', model, usage };
  const content: object[] = [];
  const callIds: string[] = [];

  function send(type: string, data?: object): void {
    if (streaming) sendEvent(http, type, data);
  }
  function startBlock(block: object): void {
    send('content_block_start', { index: content.length, content_block: block });
  }
  function extendBlock(delta: object): void {
    send('content_block_delta', { index: content.length, delta });
  }
  function endBlock(block: object): void {
    send('content_block_stop', { index: content.length });
    content.push(block);
  }

  return {
    refuse({ status, reason }) {
      const body = { type: 'error', error: errors[reason] };
      // Only "overloaded" makes Claude try again, so that other failures end a turn at once.
      sendJson(http, status, body, { 'x-should-retry': String(status === 529) });
    },
    begin() {
      if (streaming) beginEvents(http);
      send('message_start', { message: { ...message, content: [], stop_reason: null } });
    },
    async text(kind, pieces) {
      const type = kind === 'say' ? 'text' : 'thinking';
      startBlock({ type, [type]: '' });
      let text = '';
      for await (const piece of pieces) {
        text += piece;
        extendBlock({ type: `${type}_delta`, [type]: piece });
      }
      if (kind === 'think') extendBlock({ type: 'signature_delta', signature });
      endBlock({ type, [type]: text, ...(kind === 'think' && { signature }) });
    },
    call({ name, input }) {
      const block = { type: 'tool_use', id: newId('toolu', next), name };
      callIds.push(block.id);
      startBlock({ ...block, input: {} });
      extendBlock({ type: 'input_json_delta', partial_json: JSON.stringify(input) });
      endBlock({ ...block, input });
    },
    end() {
      const ending = {
        stop_reason: callIds.length > 0 ? 'tool_use' : 'end_turn',
        stop_sequence: null,
        safeguard_results: wantsVerdicts ? cleanVerdicts(callIds) : undefined,
      };
      if (!streaming) return sendJson(http, 200, { ...message, content, ...ending });
      send('message_delta', { delta: ending, usage });
      send('message_stop');
      http.end();
    },
  };
}

function cleanVerdicts(callIds: string[]): object[] {
  const verdict = { type: 'evaluated', outcome: 'not_flagged' };
  const tool_uses = Object.fromEntries(callIds.map((id) => [id, verdict]));
  return [{ type: 'dangerous_tool_use', status: { type: 'available', tool_uses } }];
}
