/** A scripted model on loopback. The real engines talk to it as they would to their own APIs. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { claudeExchange } from './claude/request.ts';
import { codexExchange } from './codex/request.ts';
import { usage } from './exchange.ts';
import type { Exchange } from './exchange.ts';
import { readJson, sendJson } from './http.ts';
import { play } from './play.ts';
import { startOf } from './position.ts';
import { nextResponse } from './script.ts';
import type { Scripts } from './script.ts';
import { say } from './steps.ts';
import type { Reply } from './steps.ts';

export * from './steps.ts';

export interface ModelOptions {
  port?: number;
  /** Turn off for long runs: every request holds its whole conversation. */
  keepRequests?: boolean;
  /** Replies for a prompt with no script. Asked at every request, so it must answer alike. */
  fallback?: (prompt: string) => Reply[] | undefined;
}

export interface ModelRequest {
  engine: Exchange['engine'];
  purpose: 'turn' | 'title' | 'compaction' | 'check';
  model: string;
  effort: string | undefined;
  /** Every prompt in the conversation so far, oldest first. */
  prompts: string[];
  /** The text of every tool result so far, oldest first. */
  toolResults: string[];
  headers: IncomingMessage['headers'];
  body: unknown;
}

export interface Model {
  url: string;
  requests: ModelRequest[];
  /** Sent with every response, as a service reports limits. */
  headers: Record<string, string>;
  /** Registers the replies to a prompt, in place of any earlier ones, and returns the prompt. */
  script(this: void, prompt: string, ...replies: Reply[]): string;
  close(this: void): Promise<void>;
}

const apis: Record<string, (body: unknown, http: ServerResponse) => Exchange> = {
  '/v1/responses': codexExchange,
  '/v1/messages': claudeExchange,
};

export async function startModel(options: ModelOptions = {}): Promise<Model> {
  const { port = 0, keepRequests = true, fallback } = options;
  const scripts: Scripts = { byPrompt: new Map(), fallback };
  const requests: ModelRequest[] = [];
  const headers: Record<string, string> = {};

  async function answer(request: IncomingMessage, http: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0] ?? '';
    if (path === '/v1/messages/count_tokens') {
      return sendJson(http, 200, { input_tokens: usage.output_tokens });
    }
    // Codex tries a WebSocket first with OpenAI, and takes this for "use HTTP".
    if (request.headers.upgrade) return sendJson(http, 426, {});
    const api = request.method === 'POST' ? apis[path] : undefined;
    if (!api) return sendJson(http, 404, { error: { message: `Nothing is scripted at ${path}.` } });

    const body = await readJson(request);
    http.setHeaders(new Map(Object.entries(headers)));
    const exchange = api(body, http);
    if (keepRequests) requests.push({ ...describe(exchange), headers: request.headers, body });
    const response = exchange.aside
      ? { actions: [say(exchange.aside.answer)], next: startOf(0) }
      : nextResponse(scripts, exchange);
    await play(response.actions, exchange.writer(response), http);
  }

  const server = createServer((request, http) => {
    answer(request, http).catch((error: unknown) => {
      if (http.headersSent) return void http.destroy();
      // Neither engine retries a 400, and both show its message.
      sendJson(http, 400, { error: { message: `The scripted model failed: ${String(error)}` } });
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const address = server.address();
  if (!address || typeof address === 'string') throw new Error('The scripted model has no port.');

  return {
    url: `http://127.0.0.1:${address.port}`,
    requests,
    headers,
    script(prompt, ...replies) {
      scripts.byPrompt.set(prompt.trim(), replies);
      return prompt;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function describe(exchange: Exchange): Omit<ModelRequest, 'headers' | 'body'> {
  const { engine, model, effort, history, aside } = exchange;
  return {
    engine,
    purpose: aside?.purpose ?? 'turn',
    model,
    effort,
    prompts: history.flatMap((entry) => (entry.kind === 'prompt' ? [entry.text] : [])),
    toolResults: history.flatMap((entry) => (entry.kind === 'result' ? [entry.text] : [])),
  };
}
