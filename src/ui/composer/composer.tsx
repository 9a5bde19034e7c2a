import {
  useLayoutEffect,
  useRef,
  useState,
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
} from 'react';
import type { EngineInfo } from '../../protocol/engines.ts';
import { limits } from '../../protocol/limits.ts';
import type { Message } from '../../protocol/messages.ts';
import type { SessionDetail } from '../../protocol/sessions.ts';
import { isComposing } from '../keys.ts';
import { isTouch } from '../state/media.ts';
import { showError } from '../state/toast.ts';
import { useStore } from '../state/use-store.ts';
import { counted } from '../wording.ts';
import { AttachButton, Attachments } from './attachments.tsx';
import { useCompletions } from './completions.tsx';
import { ContextMeter } from './context-meter.tsx';
import { draftOf } from './draft.ts';
import { SendButtons, type Run } from './send-buttons.tsx';
import { usePrepare, type Preparation } from './use-prepare.ts';
import { useRecall } from './use-recall.ts';

export type Outgoing = Pick<Message, 'text' | 'images' | 'files' | 'queue'>;

interface Props {
  draftKey: string;
  /** The folder whose files and commands are offered. */
  cwd: string | undefined;
  context?: SessionDetail['context'];
  engine: EngineInfo | undefined;
  prepare: Preparation | undefined;
  run?: Run | undefined;
  /** The person's earlier messages, oldest first. */
  earlier?: () => string[];
  /** Says whether the message was taken. Until then the draft stays. */
  onSend: (message: Outgoing) => boolean | Promise<boolean>;
  /** The controls along the lower edge. */
  children: ReactNode;
}

export function Composer({
  draftKey,
  cwd,
  context,
  engine,
  prepare,
  run,
  earlier = () => [],
  onSend,
  children,
}: Props): ReactNode {
  const draft = draftOf(draftKey);
  const [caret, setCaret] = useState(Infinity);
  const [sending, setSending] = useState(false);
  const text = useStore(draft.text);
  const attached = useStore(draft.attached);
  const [images, files] = [
    attached.filter((one) => 'mediaType' in one),
    attached.filter((one) => 'name' in one),
  ];
  const busy = useStore(draft.attaching) > 0 || sending;
  const empty = !text.trim() && attached.length === 0;

  const recall = useRecall(draft.text, earlier);
  const box = useRef<HTMLTextAreaElement>(null);
  const menu = useCompletions(engine, cwd, {
    text,
    caret,
    replace(length, word) {
      const end = Math.min(caret, text.length);
      box.current?.setRangeText(word, end - length, end, 'end');
      draft.text.set(box.current?.value ?? text);
      setCaret(end - length + word.length);
    },
  });
  usePrepare(prepare, text);
  useLayoutEffect(() => fitToText(box.current), [text]);

  async function submit(queue: boolean): Promise<void> {
    if (empty || busy) return;
    if (text.length > limits.messageCharacters) {
      return showError(
        `A message can hold ${counted(limits.messageCharacters, 'character')} at most. Put the rest in a file.`,
      );
    }
    setSending(true);
    const message = {
      text: text.trim(),
      ...(images.length > 0 && { images }),
      ...(files.length > 0 && { files }),
      ...(queue && { queue }),
    };
    try {
      if (await onSend(message)) draft.clear();
    } catch (error) {
      showError(error);
    }
    setSending(false);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (isComposing(event.nativeEvent)) return;
    if (menu.onKey(event) || recall(event)) return event.preventDefault();
    const modified = event.metaKey || event.ctrlKey;
    // A phone's keyboard has no Shift+Enter, so there Enter makes a new line.
    if (event.key !== 'Enter' || event.shiftKey || (isTouch.get() && !modified)) return;
    event.preventDefault();
    void submit(modified && run !== undefined);
  }

  function onPaste(event: ClipboardEvent): void {
    const { files: pasted, types } = event.clipboardData;
    // Spreadsheets and word processors put a picture of the text beside the text.
    if (pasted.length === 0 || (types.includes('text/plain') && types.includes('text/html')))
      return;
    event.preventDefault();
    void draft.attach([...pasted]);
  }

  return (
    <div className="card relative flex shrink-0 flex-col rounded-2xl shadow-xs has-[textarea:focus]:border-muted/60">
      {menu.list}
      <Attachments draft={draft} />
      <textarea
        ref={box}
        aria-label="Message"
        placeholder={placeholder(engine, run)}
        autoFocus={!isTouch.get()}
        rows={1}
        value={text}
        readOnly={sending}
        onChange={({ target }) => {
          draft.text.set(target.value);
          setCaret(target.selectionEnd);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
        className="field-sizing-content max-h-[calc(var(--visible-height,100dvh)*0.28)] min-h-11 w-full resize-none px-3.5 pt-3 pb-2 outline-none"
        {...menu.aria}
      />
      <div className="flex items-center px-1.5 pb-1.5 md:gap-1 md:px-2 md:pb-2">
        <AttachButton draft={draft} />
        <div className="flex min-w-0 flex-1 scrollbar-none overflow-x-auto *:shrink-0 max-md:mask-r-from-[calc(100%-1rem)] max-md:pr-3">
          {children}
        </div>
        {context && <ContextMeter {...context} />}
        <SendButtons run={run} empty={empty} busy={busy} onSend={(queue) => void submit(queue)} />
      </div>
    </div>
  );
}

function placeholder(engine: EngineInfo | undefined, run: Run | undefined): string {
  if (run) return 'Steer this turn, or queue the next';
  return `Message ${engine?.label ?? 'the agent'}${isTouch.get() ? '' : '. Enter to send, / for commands, @ for files'}`;
}

function fitToText(box: HTMLTextAreaElement | null): void {
  if (!box || CSS.supports('field-sizing', 'content')) return;
  box.style.height = 'auto';
  box.style.height = `${box.scrollHeight}px`;
}
