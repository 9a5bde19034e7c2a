import { messageOf, ReinsError } from '../protocol/errors.ts';

/** Carries a room's traffic to the other nodes. It keeps nothing, and may lose anything. */
export interface Bus {
  publish(room: string, data: Uint8Array): void;
  subscribe(room: string, listener: (data: Uint8Array) => void): () => void;
  /** Something may have been lost. */
  onGap(listener: () => void): void;
  close(): Promise<void>;
}

export async function openNats(url: string): Promise<Bus> {
  const { connect } = await import('@nats-io/transport-node');
  const { host, username, password } = new URL(url);
  const nats = await connect({
    servers: host,
    ...(username && { user: decodeURIComponent(username), pass: decodeURIComponent(password) }),
    noEcho: true,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    pingInterval: 5000,
  }).catch((error: unknown) => {
    throw new ReinsError('offline', `NATS at ${host} cannot be reached: ${messageOf(error)}`);
  });
  return {
    publish: (room, data) => nats.isClosed() || nats.publish(`reins.${room}`, data),
    subscribe(room, listener) {
      const subscription = nats.subscribe(`reins.${room}`, {
        callback: (error, message) => {
          if (!error) listener(message.data);
        },
      });
      return () => subscription.unsubscribe();
    },
    onGap(listener) {
      void (async () => {
        for await (const { type } of nats.status()) if (type === 'reconnect') listener();
      })();
    },
    async close() {
      // The last departures should get out, but a broken link must not hold the shutdown up.
      await Promise.race([
        nats.flush().catch(() => undefined),
        new Promise((resolve) => setTimeout(resolve, 1000).unref()),
      ]);
      await nats.close();
    },
  };
}
