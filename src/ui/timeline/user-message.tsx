import { Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { PendingMessage } from '../../client/pending-messages.ts';
import { senderOf } from '../../protocol/agent-messages.ts';
import type { Image, OutboxEntry } from '../../protocol/messages.ts';
import type { ImageRef, RowOf } from '../../protocol/rows.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { Link } from '../controls/link.tsx';
import { onDemand } from '../controls/on-demand.tsx';
import { Thumbnail } from '../controls/thumbnail.tsx';
import { act, unsent, useMay } from '../state/daemon.ts';
import { sessionHref } from '../state/route.ts';
import { showError } from '../state/toast.ts';
import { ContextChips } from './context-chips.tsx';
import { RowText } from './row-text.tsx';
import { StoredImage } from './stored-image.tsx';

const RewindDialog = onDemand(
  async () => (await import('../session/rewind-dialog.tsx')).RewindDialog,
);

/** Drawing a whole pasted log would freeze the page, and its row can show the rest. */
const PENDING_CHARACTERS = 10_000;

export function UserMessage({ message }: { message: RowOf<'user'> | PendingMessage }): ReactNode {
  const content =
    'kind' in message
      ? message
      : message.place === 'device'
        ? message.unsent.message
        : message.entry;
  const isOwner = useMay('own');
  const author =
    'sessionId' in content ? undefined : (content.by ?? (isOwner ? undefined : 'Owner'));
  const { sessionId: sender } = isOwner && author ? senderOf(content.text) : {};
  const said = (text: string): string => (sender ? senderOf(text).text : text);
  const images: (Image | ImageRef)[] = content.images ?? [];
  return (
    <div className="group flex flex-col items-end pt-3">
      {'context' in content && content.context && <ContextChips context={content.context} />}
      {images.length > 0 && (
        <div className="mb-1.5 flex flex-wrap justify-end gap-1.5">
          {images.map((image, index) =>
            'data' in image ? (
              <Thumbnail key={index} image={image} />
            ) : (
              <StoredImage key={index} imageId={image.imageId} />
            ),
          )}
        </div>
      )}
      <div className="flex w-full items-center justify-end gap-1">
        {isOwner && 'kind' in message && <RewindButton row={message} />}
        <div className="max-w-[88%] rounded-2xl bg-soft px-3.5 py-2 wrap-anywhere whitespace-pre-wrap empty:hidden">
          {'kind' in message ? (
            <RowText row={message}>{said}</RowText>
          ) : (
            said(content.text).slice(0, PENDING_CHARACTERS) +
            ('files' in content
              ? (content.files ?? []).map(({ name }) => `\nAttached: ${name}`).join('')
              : '')
          )}
        </div>
      </div>
      {/* The line stays when the message is delivered, so that nothing moves. */}
      <div className="min-h-5 px-1 pt-0.5 text-right text-xs text-muted">
        {'place' in message ? (
          <Whereabouts message={message} />
        ) : sender ? (
          <Link href={sessionHref(sender)} className="text-link">
            {author}
          </Link>
        ) : (
          author
        )}
      </div>
    </div>
  );
}

function RewindButton({ row }: { row: RowOf<'user'> }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton
        icon={Undo2}
        label="Rewind or fork from here"
        className="group-hover:opacity-100 focus-visible:opacity-100 pointer-fine:opacity-0"
        onClick={() => setOpen(true)}
      />
      {open && <RewindDialog row={row} onClose={() => setOpen(false)} />}
    </>
  );
}

function Whereabouts({ message }: { message: PendingMessage }): ReactNode {
  if (message.place === 'daemon') return <InOutbox entry={message.entry} />;
  const { error, message: outgoing } = message.unsent;
  if (!error) return 'On this device';
  return (
    <Stuck
      reason={`Not sent. ${error}`}
      retryLabel="Retry"
      onRetry={() => void unsent.send(outgoing)}
      onDiscard={() => void unsent.discard(message.id).catch(showError)}
    />
  );
}

function InOutbox({ entry: { state, queueId, reason = '' } }: { entry: OutboxEntry }): ReactNode {
  if (state === 'stored') return 'On your computer';
  if (state !== 'refused' && state !== 'unknown') return 'With the agent';
  return (
    <Stuck
      reason={`${state === 'refused' ? 'Refused.' : 'It may or may not have run.'} ${reason}`}
      retryLabel="Resend"
      onRetry={() => act('outbox.resend', { queueId, operationId: crypto.randomUUID() })}
      onDiscard={() => act('outbox.remove', { queueId })}
    />
  );
}

function Stuck(props: {
  reason: string;
  retryLabel: string;
  onRetry: () => void;
  onDiscard: () => void;
}): ReactNode {
  return (
    <div className="flex flex-wrap items-center justify-end gap-2 py-1">
      <p role="alert" className="wrap-anywhere text-bad">
        {props.reason}
      </p>
      <button type="button" className="button text-ink" onClick={props.onRetry}>
        {props.retryLabel}
      </button>
      <button type="button" className="button quiet" onClick={props.onDiscard}>
        Discard
      </button>
    </div>
  );
}
