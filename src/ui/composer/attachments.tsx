import { FileText, Paperclip, X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { Thumbnail } from '../controls/thumbnail.tsx';
import { useStore } from '../state/use-store.ts';
import type { Draft } from './draft.ts';

export function Attachments({ draft }: { draft: Draft }): ReactNode {
  const attached = useStore(draft.attached);
  if (attached.length === 0) return null;
  return (
    <ul aria-label="Attachments" className="flex shrink-0 gap-2 overflow-x-auto px-3 pt-3">
      {attached.map((one, index) => (
        <li key={index} className="flex items-start">
          {'name' in one ? (
            <span className="flex h-16 w-32 items-center gap-1.5 rounded-lg border bg-soft px-2 text-xs">
              <FileText />
              <span className="line-clamp-3 wrap-anywhere">{one.name}</span>
            </span>
          ) : (
            <Thumbnail image={one} />
          )}
          <IconButton
            icon={X}
            label={`Remove ${'name' in one ? one.name : 'image'}`}
            onClick={() => draft.attached.set(attached.toSpliced(index, 1))}
          />
        </li>
      ))}
    </ul>
  );
}

/** Also takes files dropped anywhere in the window, which the browser would otherwise open. */
export function AttachButton({ draft }: { draft: Draft }): ReactNode {
  const input = useRef<HTMLInputElement>(null);

  useEffect(() => {
    function take(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      if (event.type === 'drop') void draft.attach([...event.dataTransfer.files]);
    }
    const listening = new AbortController();
    addEventListener('dragover', take, { signal: listening.signal });
    addEventListener('drop', take, { signal: listening.signal });
    return () => listening.abort();
  }, [draft]);

  return (
    <>
      <IconButton
        icon={Paperclip}
        label="Attach files or photos"
        onClick={() => input.current?.click()}
      />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void draft.attach([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}
