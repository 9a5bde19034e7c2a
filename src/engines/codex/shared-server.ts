/**
 * Codex's terminals run their threads on one shared server, unless they are started with
 * `--no-daemon`. No file says that a thread waits for an approval, but that server does.
 */
import { on, once } from 'node:events';
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import manifest from '../../../package.json' with { type: 'json' };
import { parse } from './rollout-records.ts';

/** Opening a session waits for the answer. */
const PATIENCE_MS = 1000;
const READ_ID = 'read';

interface Reply {
  id: string;
  result: { thread?: { status?: { activeFlags?: string[] } } };
}

export async function waitsOnSharedServer(home: string, threadId: string): Promise<boolean> {
  try {
    // The link may have a longer path than a socket is allowed.
    const path = realpathSync(join(home, 'app-server-control', 'app-server-control.sock'));
    const flags = await flagsOf(threadId, path);
    return flags.some((flag) => flag.startsWith('waitingOn'));
  } catch {
    // No shared server is running, or it does not answer, so nothing is known.
    return false;
  }
}

/** The connection lasts for one question, so that it can never keep a thread loaded. */
async function flagsOf(threadId: string, path: string): Promise<string[]> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const socket = new WebSocket('ws://localhost/', {
    createConnection: () => connect(path),
    perMessageDeflate: false,
  });
  // Ending a connection that has not opened is an error too, and comes when nothing waits for it.
  socket.on('error', () => undefined);
  try {
    await once(socket, 'open', { signal });
    const clientInfo = { name: 'reins', title: 'Reins', version: manifest.version };
    socket.send(JSON.stringify({ id: 'start', method: 'initialize', params: { clientInfo } }));
    socket.send(JSON.stringify({ id: READ_ID, method: 'thread/read', params: { threadId } }));
    for await (const [message] of on(socket, 'message', { signal, close: ['close'] })) {
      const { id, result } = parse<Reply>(String(message));
      if (id === READ_ID) return result?.thread?.status?.activeFlags ?? [];
    }
    return [];
  } finally {
    socket.terminate();
  }
}
