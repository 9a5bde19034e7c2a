import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDot,
  CirclePause,
  CircleStop,
  Eraser,
  Info,
  Shrink,
  Unplug,
} from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import type { Answers, Row, RowOf } from '../../protocol/rows.ts';
import { QuestionForm } from '../approvals/question-form.tsx';
import { Link } from '../controls/link.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { act } from '../state/daemon.ts';
import { sessionHref } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { Awaiting } from './awaiting.ts';
import { RowText } from './row-text.tsx';

const decisions = { once: 'Allowed once', always: 'Always allowed', no: 'Declined' };
const checks = {
  pending: { icon: Circle, label: 'To do', look: 'text-muted' },
  active: { icon: CircleDot, label: 'In progress', look: 'text-link' },
  done: { icon: CircleCheck, label: 'Done', look: 'text-good' },
};
const noticeIcons = {
  info: Info,
  error: CircleAlert,
  stopped: CircleStop,
  interrupted: Unplug,
  compacted: Shrink,
  cleared: Eraser,
};

export function DecisionNote({
  row: { decision, kind },
  className,
}: {
  row: Row;
  className: string;
}): ReactNode {
  if (!decision) return null;
  const { choice, by, reason } = decision;
  const verdict = kind === 'plan' && choice !== 'no' ? 'Accepted' : decisions[choice];
  return (
    <p className={`text-xs wrap-anywhere text-muted ${className}`}>
      {by === 'rule' ? 'Allowed by a saved rule' : `${verdict}, from ${by}`}
      {reason && ` · “${reason}”`}
    </p>
  );
}

function Card({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="py-2">
      <div className="card px-3.5 pt-2.5">
        <p className="mb-1.5 text-xs font-medium text-muted">{title}</p>
        {children}
      </div>
    </div>
  );
}

function Waiting({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="flex min-h-control items-center gap-2 text-sm text-muted">
      <CirclePause className="text-warn" /> {children}
    </p>
  );
}

export function Plan({ row }: { row: RowOf<'plan'> }): ReactNode {
  if (use(Awaiting).includes(row.id)) return <Waiting>A plan waits for your review</Waiting>;
  return (
    <Card title={row.status === 'declined' && !row.decision ? 'Plan · declined' : 'Plan'}>
      <div className="pb-3">
        <RowText row={row}>
          {(text) => <Markdown text={text} streaming={row.status === 'running'} />}
        </RowText>
        <DecisionNote row={row} className="mt-2" />
      </div>
    </Card>
  );
}

export function Checklist({ row: { items } }: { row: RowOf<'checklist'> }): ReactNode {
  return (
    <Card title={`${items.filter(({ state }) => state === 'done').length} of ${items.length} done`}>
      <ul className="flex flex-col gap-1 pb-3 text-sm">
        {items.map(({ text, state }, index) => {
          const { icon: Icon, label, look } = checks[state];
          return (
            <li
              key={index}
              className={`flex gap-2 wrap-anywhere ${state === 'done' ? 'text-muted' : ''}`}
            >
              <Icon role="img" aria-label={label} className={`mt-0.5 ${look}`} /> {text}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

export function QuestionRow({ row }: { row: RowOf<'question'> }): ReactNode {
  const { sessionId } = use(Place).timeline;
  // One operation for the form, so that pressing twice sends one answer.
  const [operationId] = useState(() => crypto.randomUUID());
  const answer = (answers: Answers): void =>
    act('question.answer', { sessionId, rowId: row.id, operationId, answers });
  if (row.blocking && row.status === 'running')
    return <Waiting>A question waits for your answer</Waiting>;

  return (
    <Card title="Question">
      {!row.blocking && !row.answers ? (
        <QuestionForm questions={row.questions} onAnswer={answer} />
      ) : (
        <dl className="pb-1 wrap-anywhere">
          {row.questions.map(({ text, secret }, index) => (
            <div key={index} className="pb-2">
              <dt>{text}</dt>
              <dd className="text-sm text-muted">
                {row.answers
                  ? secret
                    ? 'Answered in secret'
                    : row.answers[index]?.join(', ')
                  : 'Not answered'}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Card>
  );
}

export function Notice({ row }: { row: RowOf<'notice'> }): ReactNode {
  const Icon = noticeIcons[row.topic];
  return (
    <div
      className={`flex gap-2 py-1.5 text-sm ${row.topic === 'error' ? 'text-bad' : 'text-muted'}`}
    >
      <Icon className="mt-0.5" />
      <div className="min-w-0">
        <RowText row={row}>
          {(text) => (
            <p className="wrap-anywhere whitespace-pre-wrap">
              {text}{' '}
              {row.linked && (
                <Link href={sessionHref(row.linked)} className="text-link underline">
                  Open that session
                </Link>
              )}
            </p>
          )}
        </RowText>
      </div>
    </div>
  );
}
