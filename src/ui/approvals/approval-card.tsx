import { TriangleAlert } from 'lucide-react';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Answer, Approval } from '../../protocol/approvals.ts';
import { Revealed } from '../controls/revealed.tsx';
import { isTyping, MOD } from '../keys.ts';
import { connection, useMay } from '../state/daemon.ts';
import { isTouch } from '../state/media.ts';
import { showError } from '../state/toast.ts';
import { Choices } from './choices.tsx';
import { QuestionForm } from './question-form.tsx';
import { headline, RequestBody } from './request.tsx';

/** It never takes the focus, and its number keys work only while it has it: typing answers nothing. */
export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { approvalId, digest, reason, askedBy, outside } = approval;
  const mayAnswer = useMay(approval.kind === 'plan' ? 'own' : 'approve');
  const isOwner = useMay('own');
  const card = useRef<HTMLElement>(null);
  const [answering, setAnswering] = useState(false);

  function answer(given: Answer): void {
    setAnswering(true);
    if (!isTouch.get())
      document.querySelector<HTMLElement>('textarea[aria-label=Message]')?.focus();
    // If another client was first, the daemon's error says so.
    connection.call('approval.answer', { approvalId, digest, ...given }).catch((error: unknown) => {
      showError(error);
      setAnswering(false);
    });
  }

  function pressNumbered({
    key,
    repeat,
    ctrlKey,
    metaKey,
    altKey,
    nativeEvent,
  }: KeyboardEvent): void {
    if (!/^[1-9]$/.test(key) || repeat || ctrlKey || metaKey || altKey || isTyping(nativeEvent))
      return;
    nativeEvent.preventDefault();
    const scope = document.activeElement?.closest('[data-question]') ?? card.current;
    scope?.querySelector<HTMLElement>(`[data-key="${key}"]`)?.click();
  }

  return (
    <section
      ref={card}
      aria-label="Approval"
      data-approval={approvalId}
      tabIndex={-1}
      onKeyDown={pressNumbered}
      className="group card border-warn/45"
    >
      <fieldset
        disabled={answering || !mayAnswer}
        className="flex min-w-0 flex-col gap-2 px-3.5 pt-3"
      >
        <div className="flex items-baseline gap-2">
          <h2 className="font-semibold">
            <span role="alert">{headline(approval)}</span>
          </h2>
          <p className="flex-1 truncate text-xs text-muted">{askedBy && `Asked by ${askedBy}`}</p>
          <p className="text-xs text-muted group-focus-within:invisible max-md:hidden">
            <kbd>{MOD}</kbd> <kbd>.</kbd> then a number
          </p>
        </div>
        {reason && <p className="text-sm wrap-anywhere text-muted">{reason}</p>}
        {approval.kind !== 'question' && <RequestBody request={approval} />}
        {outside.length > 0 && (
          <p className="flex items-center gap-2 rounded-lg bg-warn-soft px-3 py-1.5 text-sm wrap-anywhere text-warn">
            <TriangleAlert />
            <span>
              Outside the project: <Revealed text={outside.join(', ')} />
            </span>
          </p>
        )}
        {approval.kind === 'question' ? (
          <QuestionForm
            questions={approval.questions}
            onAnswer={(answers) => answer({ choice: 'once', answers })}
            onSkip={() => answer({ choice: 'no' })}
          />
        ) : (
          <Choices
            approval={isOwner ? approval : { ...approval, rule: undefined }}
            onAnswer={answer}
          />
        )}
      </fieldset>
    </section>
  );
}
