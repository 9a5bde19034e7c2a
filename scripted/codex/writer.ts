/** Writes a response of the OpenAI Responses API. */
import type { ServerResponse } from 'node:http';
import { callsTools, usage } from '../exchange.ts';
import type { Call, Response, Writer } from '../exchange.ts';
import { beginEvents, sendEvent, sendJson } from '../http.ts';
import { newId } from '../position.ts';
import type { FailureKind } from '../steps.ts';

export function responsesWriter(http: ServerResponse, response: Response): Writer {
  const id = (prefix: string) => newId(prefix, response.next);
  const send = (type: string, data: object) => sendEvent(http, `response.${type}`, data);
  const responseId = id('resp');
  let itemsLeft = response.actions.filter(({ kind }) => kind === 'say' || kind === 'tool').length;

  async function message(pieces: AsyncIterable<string>): Promise<void> {
    const final = --itemsLeft === 0 && !callsTools(response);
    const item = {
      type: 'message',
      role: 'assistant',
      // A steer can cut off what follows commentary, so its id must not move the script on.
      id: final ? id('msg') : `msg_${crypto.randomUUID()}`,
      phase: final ? 'final_answer' : 'commentary',
    };
    send('output_item.added', { item: { ...item, content: [] } });
    let text = '';
    for await (const delta of pieces) {
      text += delta;
      send('output_text.delta', { item_id: item.id, delta });
    }
    send('output_item.done', { item: { ...item, content: [{ type: 'output_text', text }] } });
  }

  async function reasoning(pieces: AsyncIterable<string>): Promise<void> {
    const item = { type: 'reasoning', id: id('rs') };
    const part = { item_id: item.id, summary_index: 0 };
    send('output_item.added', { item: { ...item, summary: [] } });
    send('reasoning_summary_part.added', part);
    let text = '';
    for await (const delta of pieces) {
      text += delta;
      send('reasoning_summary_text.delta', { ...part, delta });
    }
    send('reasoning_summary_text.done', { ...part, text });
    send('output_item.done', { item: { ...item, summary: [{ type: 'summary_text', text }] } });
  }

  function call({ name: fullName, input }: Call): void {
    const [name, namespace] = fullName.split('.').toReversed();
    const form =
      typeof input === 'string'
        ? { type: 'custom_tool_call', id: id('ctc'), input }
        : { type: 'function_call', id: id('fc'), arguments: JSON.stringify(input) };
    send('output_item.done', { item: { ...form, call_id: id('call'), name, namespace } });
  }

  return {
    refuse: ({ status, reason }) => sendJson(http, status, { error: errorFor(reason) }),
    begin() {
      beginEvents(http);
      send('created', { response: { id: responseId } });
    },
    text: (kind, pieces) => (kind === 'say' ? message(pieces) : reasoning(pieces)),
    call,
    end() {
      const total_tokens = usage.input_tokens + usage.output_tokens;
      send('completed', { response: { id: responseId, usage: { ...usage, total_tokens } } });
      http.end();
    },
  };
}

function errorFor(reason: FailureKind): object {
  switch (reason) {
    case 'auth':
      return { code: 'invalid_api_key', message: 'Incorrect API key provided.' };
    case 'usage-limit':
      return {
        type: 'usage_limit_reached',
        message: 'The usage limit has been reached.',
        resets_at: Math.round(Date.now() / 1000) + 3600,
      };
    case 'server':
      return { type: 'server_error', message: 'The scripted model failed, as its script asks.' };
  }
}
