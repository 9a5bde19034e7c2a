import { FileText, Paperclip, TextCursor } from 'lucide-react';
import { use, type ReactNode } from 'react';
import type { MessageContext } from '../../protocol/rows.ts';
import { relativeTo } from '../paths.ts';
import { Place } from '../state/session-views.ts';

const icons = { file: FileText, selection: TextCursor, other: Paperclip };

/** What an editor or another tool sent along with a message. */
export function ContextChips({ context }: { context: readonly MessageContext[] }): ReactNode {
  const { cwd } = use(Place);
  return (
    <ul aria-label="Context" className="mb-1.5 flex max-w-[88%] flex-wrap justify-end gap-1.5">
      {context.map(({ kind, name }, index) => {
        const Icon = icons[kind];
        return (
          <li
            key={index}
            title={name}
            className="flex min-w-0 items-center gap-1 rounded-full border px-2 py-0.5 text-xs text-muted"
          >
            <Icon className="size-3" />
            <span className="truncate">{relativeTo(cwd, name)}</span>
          </li>
        );
      })}
    </ul>
  );
}
