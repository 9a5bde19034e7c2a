import { memo, use, type ReactNode } from 'react';
import type { PendingMessage } from '../../client/pending-messages.ts';
import type { Row } from '../../protocol/rows.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { Checklist, DecisionNote, Notice, Plan, QuestionRow } from './cards.tsx';
import { RowText } from './row-text.tsx';
import { Sought } from './sought.ts';
import { Step } from './step.tsx';
import { StoredImage } from './stored-image.tsx';
import { UserMessage } from './user-message.tsx';

export const RowView = memo(function RowView({
  shown,
  indented,
}: {
  shown: Row | PendingMessage;
  indented?: boolean;
}): ReactNode {
  const sought = use(Sought);
  const isSought = 'position' in shown && shown.position === sought;
  return (
    <div
      data-row-id={shown.id}
      data-kind={'place' in shown ? 'user' : shown.kind}
      data-sought={isSought || undefined}
      className={`column rounded-lg data-sought:bg-warn-soft ${indented ? 'pl-10 md:pl-12' : ''}`}
    >
      {'place' in shown ? <UserMessage message={shown} /> : content(shown)}
    </div>
  );
});

function content(row: Row): ReactNode {
  switch (row.kind) {
    case 'user':
      return <UserMessage message={row} />;
    case 'assistant':
      return (
        <div className="py-2">
          <RowText row={row}>
            {(text) => <Markdown text={text} streaming={row.status === 'running'} />}
          </RowText>
        </div>
      );
    case 'reasoning':
    case 'command':
    case 'edit':
    case 'tool':
    case 'subagent':
      return (
        <>
          <Step row={row} />
          <DecisionNote row={row} className="pb-1 pl-6" />
          {row.kind === 'tool' && row.images && (
            <div className="flex flex-wrap gap-1.5 pb-1 pl-6">
              {row.images.map(({ imageId }, index) => (
                <StoredImage key={index} imageId={imageId} />
              ))}
            </div>
          )}
        </>
      );
    case 'plan':
      return <Plan row={row} />;
    case 'checklist':
      return <Checklist row={row} />;
    case 'question':
      return <QuestionRow row={row} />;
    case 'notice':
      return <Notice row={row} />;
  }
}
