import type { Notification } from './devices.ts';
import { errorNumbers, type ErrorCode, type ReinsError } from './errors.ts';
import type { Indexing } from './search.ts';
import type { Session, SessionDetail } from './sessions.ts';
import type { Change } from './timeline.ts';
import type { BrowserCommand } from './tools.ts';

/** What the daemon sends unasked. */
export type Event =
  /** To those who watch the session list. */
  | { method: 'session.changed'; params: Session }
  | { method: 'session.deleted'; params: { sessionId: string } }
  | { method: 'history.indexing'; params: Indexing }
  /** To the owner's devices among those. */
  | { method: 'notification'; params: Notification }
  | { method: 'accounts.changed'; params: { signedIn?: string } }
  /** To the browser's native messaging host. */
  | { method: 'browser.command'; params: { id: string; command: BrowserCommand } }
  /** To the computer's own clients: the relay's state, or a device, has changed. */
  | { method: 'remote.changed'; params: { announcement?: string } }
  /** To a lease's holder, as are the changes. */
  | { method: 'session.detail'; params: { lease: number; detail: SessionDetail } }
  | { method: 'timeline.change'; params: { lease: number; change: Change } };

export type RequestId = string | number | null;

export type Reply =
  | { id: RequestId; result: unknown }
  | { id: RequestId; error: { code: number; message: string; data: { code: ErrorCode } } };

/** Streamed text is most of the traffic, and named fields would outweigh the text itself. */
interface PackedText {
  method: 'text';
  params: [lease: number, revision: number, position: number, text: string];
}

export function failure(id: RequestId, { code, message }: ReinsError): Reply {
  return { id, error: { code: errorNumbers[code], message, data: { code } } };
}

/** Writes a JSON-RPC 2.0 frame. */
export function encodeFrame(frame: Event | Reply): string {
  return JSON.stringify({ jsonrpc: '2.0', ...('method' in frame ? pack(frame) : frame) });
}

export function decodeFrame(json: string): Event | Reply {
  const frame = JSON.parse(json) as Event | Reply | PackedText;
  if (!('method' in frame) || frame.method !== 'text') return frame;
  const [lease, revision, position, text] = frame.params;
  const change = { type: 'text', revision, position, text } as const;
  return { method: 'timeline.change', params: { lease, change } };
}

function pack(event: Event): Event | PackedText {
  if (event.method !== 'timeline.change') return event;
  const { lease, change } = event.params;
  if (change.type !== 'text') return event;
  return { method: 'text', params: [lease, change.revision, change.position, change.text] };
}

/** A browser cannot set a WebSocket's headers, so the secret rides in a subprotocol. */
export const SUBPROTOCOL = 'reins';
export const SECRET_PREFIX = 'secret.';
