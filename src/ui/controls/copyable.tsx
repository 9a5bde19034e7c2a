import type { ReactNode } from 'react';
import { CopyButton } from './copy-button.tsx';

/** A link or a command, to be taken elsewhere. */
export function Copyable({
  label,
  text,
  oneLine,
}: {
  label: string;
  text: string;
  oneLine?: boolean;
}): ReactNode {
  return (
    <div className="flex shrink-0 items-center gap-2 rounded-lg bg-soft py-1 pr-1 pl-3">
      <code className={`min-w-0 flex-1 ${oneLine ? 'truncate font-mono text-code' : 'verbatim'}`}>
        {text}
      </code>
      <CopyButton label={`Copy ${label}`} text={() => text} />
    </div>
  );
}
