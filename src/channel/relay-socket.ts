import { secureUrl } from '../protocol/addresses.ts';
import {
  challengeText,
  FromRelay,
  Refusal,
  type Hello,
  type ToRelay,
  type Welcome,
} from '../protocol/relay.ts';
import type { Bytes } from './bytes.ts';
import type { Identity } from './keys.ts';

const PING_MS = 10_000;

export interface RelaySocket {
  welcome: Welcome;
  send(message: ToRelay | Bytes): void;
  /** Its owner is not told. */
  close(): void;
}

export interface RelayListener {
  /** Always before any message. */
  opened(socket: RelaySocket): void;
  message(message: FromRelay): void;
  envelope(envelope: Bytes): void;
  /** Once, whether it had opened or not. */
  closed(error: Error): void;
}

interface Caller {
  identity: Identity;
  as: Hello['as'];
  redirected?: boolean;
}

/** Dials a relay and proves a key to it. A socket that goes silent counts as closed. */
export function dialRelay(url: string, caller: Caller, on: RelayListener): void {
  const { origin } = secureUrl(url);
  const socket = new WebSocket(`${origin.replace(/^http/, 'ws')}/relay`);
  const listening = new AbortController();
  const lost = new Error(`The relay at ${origin} cannot be reached.`);
  let [isOpen, wasHeard] = [false, false];
  const pings = setInterval(() => {
    if (!wasHeard) return fail(lost);
    wasHeard = false;
    if (isOpen) send({ type: 'ping' });
  }, PING_MS);

  function send(message: ToRelay | Bytes): void {
    if (socket.readyState === WebSocket.OPEN)
      socket.send('type' in message ? JSON.stringify(message) : message);
  }

  function close(): void {
    listening.abort();
    clearInterval(pings);
    socket.close();
  }

  function fail(error: Error): void {
    if (listening.signal.aborted) return;
    close();
    on.closed(error);
  }

  function receive(message: FromRelay): void {
    if (message.type === 'refused') {
      const { code, message: text, url: region } = message.reason;
      if (!region || isOpen || caller.redirected) return fail(new Refusal(code, text));
      dialRelay(region, { ...caller, redirected: true }, on);
      return close();
    }
    if (isOpen) return on.message(message);
    if (message.type === 'challenge') {
      const { identity, as } = caller;
      identity
        .sign(challengeText(message.nonce))
        .then((signature) => send({ type: 'hello', id: identity.id, signature, as }), fail);
    } else if (message.type === 'welcome') {
      isOpen = true;
      on.opened({ welcome: message, send, close });
    }
  }

  const { signal } = listening;
  socket.binaryType = 'arraybuffer';
  for (const event of ['close', 'error'])
    socket.addEventListener(event, () => fail(lost), { signal });
  socket.addEventListener(
    'message',
    ({ data }: MessageEvent<string | ArrayBuffer>) => {
      wasHeard = true;
      try {
        if (typeof data === 'string') receive(FromRelay.parse(JSON.parse(data)));
        else if (isOpen) on.envelope(new Uint8Array(data));
      } catch {
        fail(new Error(`${origin} does not speak as a Reins relay does.`));
      }
    },
    { signal },
  );
}
