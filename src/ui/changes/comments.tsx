/** Comments on lines. They stay on this device until they are sent, as one message. */
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Line } from '../code/code-line.tsx';
import type { Commenting } from '../code/code-lines.tsx';
import { IconButton } from '../controls/icon-button.tsx';
import { send } from '../state/daemon.ts';
import { isPhone } from '../state/media.ts';
import { preference } from '../state/preferences.ts';
import { closePanel } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';

interface Comment {
  sessionId: string;
  /** The file and line, in words. */
  place: string;
  code: string;
  text: string;
}

const comments = preference<Comment[]>('comments', []);

export function commentingIn(sessionId: string): Commenting {
  const placeOf = (path: string, { type, number }: Line): string =>
    `${path}, ${type === 'removed' ? 'removed line' : 'line'} ${number}`;
  return {
    start(path, line) {
      const place = placeOf(path, line);
      if (comments.get().some((one) => one.sessionId === sessionId && one.place === place)) return;
      comments.set([...comments.get(), { sessionId, place, code: line.text, text: '' }]);
    },
    below: (path, line) => <CommentBox sessionId={sessionId} place={placeOf(path, line)} />,
  };
}

function CommentBox({ sessionId, place }: Pick<Comment, 'sessionId' | 'place'>): ReactNode {
  const comment = useStore(comments, (all) =>
    all.find((one) => one.sessionId === sessionId && one.place === place),
  );
  if (!comment) return null;
  return (
    <div className="flex items-start gap-1 border-y bg-side p-2">
      <textarea
        aria-label={`Comment on ${place}`}
        placeholder="What should change here?"
        autoFocus={!comment.text}
        value={comment.text}
        onChange={({ target }) =>
          comments.set(
            comments.get().map((one) => (one === comment ? { ...one, text: target.value } : one)),
          )
        }
        className="field field-sizing-content resize-none max-md:py-2.5"
      />
      <IconButton
        icon={X}
        label="Remove comment"
        onClick={() => comments.set(comments.get().filter((one) => one !== comment))}
      />
    </div>
  );
}

export function SendComments({ sessionId }: { sessionId: string }): ReactNode {
  const all = useStore(comments);
  const written = all.filter((one) => one.sessionId === sessionId && one.text.trim());
  const clear = (): void => comments.set(all.filter((one) => one.sessionId !== sessionId));
  function submit(): void {
    const parts = written.map(
      ({ place, code, text }) => `${place}:\n> ${code.trim()}\n${text.trim()}`,
    );
    send({ sessionId, text: ['Comments on your changes:', ...parts].join('\n\n') });
    clear();
    if (isPhone.get()) closePanel();
  }
  if (written.length === 0) return null;
  return (
    <div className="bar justify-end border-t">
      <button
        type="button"
        className="button quiet"
        onClick={() => confirm(`Discard ${counted(written.length, 'comment')}?`) && clear()}
      >
        Discard
      </button>
      <button type="button" className="button accent" onClick={submit}>
        Send {counted(written.length, 'comment')}
      </button>
    </div>
  );
}
