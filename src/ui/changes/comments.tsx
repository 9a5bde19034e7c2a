import { X } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import type { Commenting, Listing } from '../code/code-lines.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { connection, send } from '../state/daemon.ts';
import { isPhone } from '../state/media.ts';
import { closePanel } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';
import {
  addComment,
  allComments,
  lineOf,
  numberIn,
  placeOf,
  removeComments,
  updateComment,
  type Comment,
} from './comment-store.ts';

/** Sending waits this long at most for a file, to give each comment its current line number. */
const FILE_PATIENCE_MS = 2000;

interface Comments extends Commenting {
  /** Each has the number of the line that it is shown at. */
  all: Comment[];
  /** Those whose lines are not on screen: changed, folded away, or in another tab. */
  unplaced: Comment[];
}

/** The box that is being typed in. When its line moves it is drawn anew, and takes the focus back. */
let typing: { id: string; caret: number } | undefined;

export function useComments(sessionId: string, listings: Listing[]): Comments {
  const stored = useStore(allComments);
  return useMemo(() => {
    const located = stored
      .filter((comment) => comment.sessionId === sessionId)
      .map((comment) => {
        const line = lineOf(comment, listings);
        return { line, comment: { ...comment, number: line?.number ?? comment.number } };
      });
    const byLine = Map.groupBy(located, ({ line }) => line);
    return {
      all: located.map(({ comment }) => comment),
      unplaced: (byLine.get(undefined) ?? []).map(({ comment }) => comment),
      start(line) {
        const id = byLine.has(line) ? undefined : addComment(sessionId, listings, line);
        if (id) typing = { id, caret: 0 };
      },
      below: (line) =>
        byLine.get(line)?.map(({ comment }) => <CommentBox key={comment.id} comment={comment} />),
    };
  }, [stored, sessionId, listings]);
}

function CommentBox({ comment }: { comment: Comment }): ReactNode {
  const { id, text } = comment;
  function takeFocus(box: HTMLTextAreaElement | null): void {
    if (!box || typing?.id !== id || document.activeElement === box) return;
    box.setSelectionRange(typing.caret, typing.caret);
    box.focus({ preventScroll: text !== '' });
  }
  return (
    <div className="flex items-start gap-1 border-y bg-side p-2">
      <textarea
        ref={takeFocus}
        aria-label={`Comment on ${placeOf(comment)}`}
        placeholder="What should change here?"
        value={text}
        onSelect={({ currentTarget }) => (typing = { id, caret: currentTarget.selectionEnd })}
        onBlur={() => typing?.id === id && (typing = undefined)}
        onChange={({ target }) => {
          typing = { id, caret: target.selectionEnd };
          updateComment(id, { text: target.value });
        }}
        className="field field-sizing-content resize-none max-md:py-2.5"
      />
      <IconButton icon={X} label="Remove comment" onClick={() => removeComments([comment])} />
    </div>
  );
}

export function UnsentComments(props: { sessionId: string; comments: Comments }): ReactNode {
  const { all, unplaced } = props.comments;
  const [isSending, setSending] = useState(false);
  const written = all.filter(({ text }) => text.trim());
  async function submit(): Promise<void> {
    setSending(true);
    const parts = await Promise.all(written.map(describe));
    const text = ['Comments on your changes:', ...parts].join('\n\n').toWellFormed();
    send({ sessionId: props.sessionId, text });
    removeComments(all);
    setSending(false);
    if (isPhone.get()) closePanel();
  }
  if (written.length === 0 && !unplaced.some(({ id }) => id === typing?.id)) return null;
  return (
    <>
      {unplaced.length > 0 && (
        <section
          aria-label="Comments on other lines"
          className="scroller max-h-48 shrink-0 border-t"
        >
          {unplaced.map((comment) => (
            <div key={comment.id}>
              <p className="truncate px-3 py-1 text-xs text-muted">
                <Revealed text={`${placeOf(comment)}: ${comment.code.trim()}`} />
              </p>
              <CommentBox comment={comment} />
            </div>
          ))}
        </section>
      )}
      <div className="bar justify-end border-t">
        <button
          type="button"
          className="button quiet"
          onClick={() =>
            confirm(`Discard ${counted(written.length, 'comment')}?`) && removeComments(all)
          }
        >
          Discard
        </button>
        <button
          type="button"
          disabled={isSending || written.length === 0}
          className="button accent"
          onClick={() => void submit()}
        >
          Send {counted(written.length, 'comment')}
        </button>
      </div>
    </>
  );
}

async function describe(comment: Comment): Promise<string> {
  return `${await currentPlaceOf(comment)}:\n> ${comment.code.trim()}\n${comment.text.trim()}`;
}

/** The diff on screen may be of an earlier turn, and the agent needs the line's place today. */
async function currentPlaceOf(comment: Comment): Promise<string> {
  const { sessionId, path, isRemoved } = comment;
  if (isRemoved) return placeOf(comment);
  const file = await Promise.race([
    connection.call('file.read', { sessionId, path }).catch(() => undefined),
    new Promise<undefined>((resolve) => setTimeout(resolve, FILE_PATIENCE_MS)),
  ]);
  if (file?.type !== 'text') return placeOf(comment);
  const number = numberIn(file.text, comment);
  return number ? placeOf({ ...comment, number }) : `${placeOf(comment)} (changed since)`;
}
