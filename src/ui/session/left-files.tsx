import type { ReactNode } from 'react';
import { groupByReason } from '../../client/rewind-wording.ts';
import type { LeftFile } from '../../protocol/changes.ts';

const MOST_NAMED = 100;

/** The files that a rewind does not touch, and why. */
export function LeftFiles({ left }: { left: LeftFile[] }): ReactNode {
  if (left.length === 0) return null;
  return (
    <section
      aria-label="Left as they are"
      tabIndex={0}
      className="max-h-40 shrink-0 overflow-y-auto rounded-lg bg-warn-soft px-3 py-2 text-sm wrap-anywhere text-warn"
    >
      <h3 className="font-medium">Left as they are</h3>
      {groupByReason(left).map(({ reason, paths }) => (
        <p key={reason}>
          {reason}:{' '}
          <span className="font-mono text-xs">{paths.slice(0, MOST_NAMED).join(', ')}</span>
          {paths.length > MOST_NAMED && ` and ${paths.length - MOST_NAMED} more`}
        </p>
      ))}
    </section>
  );
}
