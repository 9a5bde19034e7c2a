import { useState, type ReactNode } from 'react';
import type { Answer, Approval } from '../../protocol/approvals.ts';
import { Revealed } from '../controls/revealed.tsx';

export function Choices({
  approval,
  onAnswer,
}: {
  approval: Approval;
  onAnswer: (answer: Answer) => void;
}): ReactNode {
  const { rule } = approval;
  const [reason, setReason] = useState('');
  const decline = (): void =>
    onAnswer({ choice: 'no', ...(reason.trim() && { reason: reason.trim() }) });
  const choices = [
    {
      label: wordsToAllow(approval),
      choose: () => onAnswer({ choice: 'once' }),
    },
    ...(rule ? [{ label: 'Always', choose: () => onAnswer({ choice: 'always' }) }] : []),
    { label: 'No', choose: decline },
  ];

  return (
    <>
      {rule && (
        <p className="text-xs wrap-anywhere text-muted">
          “Always” saves this rule:{' '}
          <code className="rounded bg-soft px-1 py-px whitespace-pre-wrap text-ink">
            <Revealed text={rule} />
          </code>
        </p>
      )}
      <form
        className="sticky bottom-0 flex flex-wrap gap-2 bg-raised pt-1 pb-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (reason.trim()) decline();
        }}
      >
        {choices.map(({ label, choose }, index) => (
          <button
            key={label}
            type="button"
            data-key={index + 1}
            aria-keyshortcuts={String(index + 1)}
            className={`button max-md:min-w-fit max-md:flex-1 ${index === 0 ? 'accent' : ''}`}
            // The second half of a double click would land on the next card.
            onClick={({ detail }) => detail < 2 && choose()}
          >
            <kbd aria-hidden className="-ml-1 max-md:hidden">
              {index + 1}
            </kbd>{' '}
            {label}
          </button>
        ))}
        <input
          aria-label="No, with a reason"
          placeholder="No, and do this instead…"
          enterKeyHint="send"
          value={reason}
          onChange={({ target }) => setReason(target.value)}
          className="field flex-1 basis-56 md:text-sm [@media(height<26rem)]:not-focus:hidden"
        />
      </form>
    </>
  );
}

function wordsToAllow(approval: Approval): string {
  if (approval.kind === 'plan') return 'Go ahead';
  // A site stays allowed for the session, as the reason says.
  const mayLast = approval.kind === 'tool' && approval.name.startsWith('reins.browser_');
  return mayLast ? 'Allow' : 'Allow once';
}
