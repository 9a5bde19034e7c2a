import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { Setting } from '../store/settings.ts';

/** Below the range from which systems hand out ports for outgoing connections. */
const FREE_PORTS = [20_000, 32_000] as const;
const TRIES = 20;

/**
 * Listens on loopback, on the same port each time: a browser keeps its secret, drafts and unsent
 * messages per port. Asking for port 0 picks a new one.
 */
export async function listen(server: Server, kept: Setting, asked?: number): Promise<number> {
  const fixed = asked ?? Number(kept.read() ?? 0);
  for (let tries = 1; ; tries++) {
    const port = fixed || randomInt(...FREE_PORTS);
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening');
    } catch (error) {
      if (fixed || tries === TRIES) throw unusable(port, error as NodeJS.ErrnoException);
      continue;
    }
    if (kept.read() !== String(port)) kept.write(String(port));
    return port;
  }
}

function unusable(port: number, error: NodeJS.ErrnoException): ReinsError {
  const why = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${messageOf(error)})`;
  const advice = 'Free it, or choose another with `reins serve --port N`.';
  return new ReinsError('conflict', `Port ${port} ${why}. ${advice}`);
}
