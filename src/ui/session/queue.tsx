import { ArrowDown, ArrowUp, Pencil, SendHorizontal, X } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { pendingMessages, type PendingMessage } from '../../client/pending-messages.ts';
import { senderOf } from '../../protocol/agent-messages.ts';
import type { OutboxEntry } from '../../protocol/messages.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { isComposing } from '../keys.ts';
import { act, unsent } from '../state/daemon.ts';
import { useStore } from '../state/use-store.ts';
import { counted, firstLine } from '../wording.ts';

/** Whether a message waits above the composer, rather than at the end of the timeline. */
export function isQueued(message: PendingMessage): boolean {
  if (message.place === 'device') return !!message.unsent.message.queue && !message.unsent.error;
  return message.entry.state === 'stored' && (message.entry.queue || message.entry.held);
}

export function Queue({
  sessionId,
  outbox,
}: {
  sessionId: string;
  outbox: readonly OutboxEntry[];
}): ReactNode {
  const onDevice = useStore(unsent.messages);
  const queued = pendingMessages(sessionId, { unsent: onDevice, outbox, rows: [] }).filter(
    isQueued,
  );
  const entries = queued.flatMap((message) => (message.place === 'daemon' ? [message.entry] : []));
  const held = entries.some((entry) => entry.held);
  if (queued.length === 0) return null;

  return (
    <section aria-label="Queue" className="card bg-side py-1 pr-1 pl-3.5 text-sm">
      <div className="flex min-h-7 items-center justify-between">
        <h2 className={`text-xs font-medium ${held ? 'text-warn' : 'text-muted'}`}>
          {counted(queued.length, 'message')} {held ? 'on hold' : 'queued'}
        </h2>
        {held && (
          <button
            type="button"
            className="button"
            onClick={() => act('outbox.resume', { sessionId })}
          >
            Resume
          </button>
        )}
      </div>
      <ol>
        {queued.map((message) => (
          <li key={message.id} className="flex min-h-control flex-wrap items-center justify-end">
            {message.place === 'daemon' ? (
              <QueuedMessage entry={message.entry} entries={entries} />
            ) : (
              <>
                <span className="flex-1 truncate">{firstLine(message.unsent.message.text)}</span>
                <span className="px-2 text-xs text-muted">On this device</span>
              </>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}

function QueuedMessage({
  entry,
  entries,
}: {
  entry: OutboxEntry;
  entries: OutboxEntry[];
}): ReactNode {
  const [editing, setEditing] = useState(false);
  const { queueId, text, images } = entry;
  const index = entries.indexOf(entry);
  const moveBefore = (place: number): void =>
    act('outbox.move', { queueId, before: entries[place]?.queueId ?? null });

  if (editing) return <Editor entry={entry} onDone={() => setEditing(false)} />;
  return (
    <>
      <span className="flex-1 truncate">
        {entry.by && <span className="text-muted">{entry.by}: </span>}
        {firstLine(entry.by ? senderOf(text).text : text)}{' '}
        {images.length > 0 && <span className="text-muted">{counted(images.length, 'image')}</span>}
      </span>
      {index > 0 && (
        <IconButton icon={ArrowUp} label="Move up" onClick={() => moveBefore(index - 1)} />
      )}
      {index === 0 && entries.length > 1 && (
        <IconButton icon={ArrowDown} label="Move down" onClick={() => moveBefore(2)} />
      )}
      <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(true)} />
      <IconButton
        icon={SendHorizontal}
        label="Send now"
        onClick={() => act('outbox.sendNow', { queueId })}
      />
      <IconButton icon={X} label="Remove" onClick={() => act('outbox.remove', { queueId })} />
    </>
  );
}

function Editor({ entry, onDone }: { entry: OutboxEntry; onDone: () => void }): ReactNode {
  const [text, setText] = useState(entry.text);
  const save = (): void => act('outbox.edit', { queueId: entry.queueId, text }, onDone);

  function onKeyDown(event: KeyboardEvent): void {
    const action = { Enter: save, Escape: onDone }[event.key];
    if (!action || event.shiftKey || isComposing(event.nativeEvent)) return;
    event.preventDefault();
    action();
  }

  return (
    <div className="flex flex-1 items-end gap-1 py-1">
      <textarea
        aria-label="Queued message"
        autoFocus
        value={text}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
        className="field -ml-2.5 field-sizing-content max-h-40 resize-none"
      />
      <button type="button" className="button" onClick={save}>
        Save
      </button>
      <IconButton icon={X} label="Cancel" onClick={onDone} />
    </div>
  );
}
