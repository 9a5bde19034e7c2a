import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { serveAppFiles } from '../platform/app-files.ts';
import { keepHeapSmall } from '../platform/memory.ts';
import { isLoopback } from '../protocol/addresses.ts';
import { messageOf, ReinsError } from '../protocol/errors.ts';
import { relayLimits } from '../protocol/relay.ts';
import type { Bus } from './bus.ts';
import { Registry } from './registry.ts';
import { Metrics, type Log } from './reports.ts';
import { Rooms } from './rooms.ts';
import type { Sql } from './sql.ts';
import { Visit } from './visit.ts';

const SWEEP_MS = 5000;
const GOODBYE_MS = 1000;
const NO_APP =
  'This is a Reins relay. It does not serve the app: paste the whole link into Reins.\n';

export interface RelayOptions {
  host: string;
  port: number;
  sql: Sql;
  bus?: Bus;
  region?: string;
  servesApp: boolean;
  metricsPort?: number;
  log: Log;
}

export interface Relay {
  url: string;
  /** Tells every peer to go, and closes the database and the bus. */
  close(): Promise<void>;
}

export async function startRelay(options: RelayOptions): Promise<Relay> {
  keepHeapSmall();
  const { host, port, sql, bus, region, servesApp, metricsPort, log } = options;
  const node = {
    registry: new Registry(sql, region),
    rooms: new Rooms(bus),
    metrics: new Metrics(),
    log,
    servesApp,
  };
  const sockets = new WebSocketServer({ noServer: true, maxPayload: relayLimits.frameBytes });
  const visits = new Set<Visit>();

  const server = createServer(pages(servesApp)).on('upgrade', (request, socket, head) => {
    if (request.url !== '/relay' || !isSecure(request)) {
      return void socket.on('error', () => socket.destroy()).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    }
    sockets.handleUpgrade(request, socket, head, (opened) => {
      const visit = new Visit(opened, node);
      visits.add(visit);
      opened.on('close', () => visits.delete(visit));
    });
  });
  const metrics = createServer((_, response) =>
    response
      .writeHead(200, { 'Content-Type': 'text/plain; version=0.0.4' })
      .end(node.metrics.toString()),
  );
  await listen(server, host, port);
  if (metricsPort) await listen(metrics, host, metricsPort);

  const sweeps = setInterval(() => {
    for (const { line } of visits) line.cutIfSilent();
    node.rooms
      .sweep(node.registry)
      .catch((error: unknown) => log('database-away', { cause: messageOf(error) }));
  }, SWEEP_MS);

  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    async close() {
      clearInterval(sweeps);
      for (const one of [server, metrics]) one.close().closeAllConnections();
      for (const socket of sockets.clients) socket.close(1001, 'The relay is restarting.');
      const deadline = setTimeout(
        () => sockets.clients.forEach((socket) => socket.terminate()),
        GOODBYE_MS,
      );
      await new Promise((resolve) => sockets.close(resolve));
      clearTimeout(deadline);
      await Promise.all([bus?.close(), sql.close()]);
    },
  };
}

/** TLS ends at a proxy or a tunnel, which says so. */
function isSecure({ headers }: IncomingMessage): boolean {
  return (
    isLoopback(headers.host ?? '') || /^(https|wss)/.test(String(headers['x-forwarded-proto']))
  );
}

function pages(servesApp: boolean): RequestListener {
  const serveFile = serveAppFiles();
  return (request, response) => {
    if (request.url === '/healthz') response.end('ok\n');
    else if (!isSecure(request))
      response.writeHead(403).end('Plain HTTP is refused. Use https://.\n');
    else if (servesApp) serveFile(request, response);
    else response.writeHead(200, { 'Content-Type': 'text/plain' }).end(NO_APP);
  };
}

async function listen(server: Server, host: string, port: number): Promise<void> {
  await once(server.listen({ port, host, backlog: 4096 }), 'listening').catch((error: unknown) => {
    throw new ReinsError(
      'conflict',
      `The relay cannot use port ${port}: ${messageOf(error)}. Choose another with --port.`,
    );
  });
}
