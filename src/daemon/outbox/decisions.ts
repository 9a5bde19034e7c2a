import type { Phase } from '../../engines/engine.ts';
import type { OutboxEntry, OutboxState } from '../../protocol/messages.ts';

/** The message that an engine in this phase should get now. */
export function nextToSend(entries: readonly OutboxEntry[], phase: Phase): OutboxEntry | undefined {
  const waiting = entries.filter((entry) => entry.state === 'stored' && !entry.held);
  switch (phase) {
    case 'busy':
      return undefined;
    case 'turn':
      return waiting.find((entry) => !entry.queue);
    case 'background':
    case 'quiet':
      // A message in flight may yet come back, and must not be overtaken.
      return entries.some((entry) => entry.state === 'dispatched') ? undefined : waiting[0];
  }
}

/** What the engine's own record says of a message, once its run has ended. */
export type Lookup = 'recorded' | 'absent' | 'ambiguous' | 'unreadable' | 'still-writing';

/** What to do with a message whose dispatch was cut short. Guessing could run it twice. */
export function afterLookup(found: Lookup): { state: OutboxState; reason?: string } {
  switch (found) {
    case 'recorded':
      return { state: 'delivered' };
    case 'absent':
      return { state: 'stored' };
    case 'ambiguous':
      return { state: 'unknown', reason: 'The engine ended while it was recording this message.' };
    case 'unreadable':
      return { state: 'unknown', reason: "The engine's record of this session cannot be read." };
    case 'still-writing':
      return { state: 'unknown', reason: 'The engine stopped answering, and may yet run this.' };
  }
}

/**
 * Which messages in flight a last record without an id may belong to. A record holds one message,
 * so the others were not recorded. Text only ever rules a message out: it proves no delivery, and if
 * it fits none of them, it rules none out.
 */
export function possibleOwners(
  inFlight: readonly OutboxEntry[],
  recordedText: string | undefined,
): readonly OutboxEntry[] {
  // A leading command, such as `/plan`, is not recorded with the text that follows it.
  const fitting = inFlight.filter(({ text }) => text.endsWith(recordedText ?? ''));
  return fitting.length > 0 ? fitting : inFlight;
}
