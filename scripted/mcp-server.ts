/**
 * A small MCP server on stdio: `node scripted/mcp-server.ts`. Its tool `shout` answers at once,
 * `draw` answers with a picture, and `confirm` first asks the person through an elicitation.
 */
import { createInterface } from 'node:readline';
import { PICTURE } from './picture.ts';

interface Message {
  id?: number | string;
  method?: string;
  params?: { protocolVersion?: string; name?: string; arguments?: { text?: string } };
  result?: unknown;
  error?: unknown;
}

const inputSchema = { type: 'object', properties: { text: { type: 'string' } } };
const tools = [
  { name: 'shout', description: 'Returns the text in capitals.', inputSchema },
  { name: 'confirm', description: 'Asks the person, and returns their answer.', inputSchema },
  { name: 'draw', description: 'Returns a picture.', inputSchema },
];

const awaitedAnswers = new Map<Message['id'], (answer: unknown) => void>();

function send(message: object): void {
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
}

function elicit(message: string): Promise<unknown> {
  const id = crypto.randomUUID();
  const requestedSchema = { type: 'object', properties: { note: { type: 'string' } } };
  send({ id, method: 'elicitation/create', params: { message, requestedSchema } });
  return new Promise((resolve) => awaitedAnswers.set(id, resolve));
}

async function resultOf({ method, params }: Message): Promise<object | undefined> {
  switch (method) {
    case 'initialize':
      return {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'sample', version: '1.0.0' },
      };
    case 'ping':
      return {};
    case 'tools/list':
      return { tools };
    case 'tools/call': {
      if (params?.name === 'draw')
        return { content: [{ type: 'image', mimeType: 'image/png', data: PICTURE }] };
      const given = params?.arguments?.text ?? 'Go ahead?';
      const asks = params?.name === 'confirm';
      const text = asks ? JSON.stringify(await elicit(given)) : given.toUpperCase();
      return { content: [{ type: 'text', text }] };
    }
    default:
      return undefined;
  }
}

async function receive(message: Message): Promise<void> {
  const { id, method } = message;
  if (id === undefined) return;
  if (method === undefined) return awaitedAnswers.get(id)?.(message.result ?? message.error);
  const result = await resultOf(message);
  send(result ? { id, result } : { id, error: { code: -32601, message: `No method ${method}.` } });
}

createInterface(process.stdin).on('line', (line) => void receive(JSON.parse(line) as Message));
