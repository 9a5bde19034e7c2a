import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { createGunzip, createZstdDecompress } from 'node:zlib';

export function readJson(request: IncomingMessage): Promise<unknown> {
  const encoding = request.headers['content-encoding'];
  if (encoding === 'zstd') return json(request.pipe(createZstdDecompress()));
  if (encoding === 'gzip') return json(request.pipe(createGunzip()));
  return json(request);
}

export function sendJson(
  http: ServerResponse,
  status: number,
  body: object,
  headers?: OutgoingHttpHeaders,
): void {
  http.writeHead(status, { 'content-type': 'application/json', ...headers });
  http.end(JSON.stringify(body));
}

export function beginEvents(http: ServerResponse): void {
  http.writeHead(200, { 'content-type': 'text/event-stream' });
}

export function sendEvent(http: ServerResponse, type: string, data?: object): void {
  http.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
}
