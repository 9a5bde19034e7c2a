import { Fragment, use, type ReactNode } from 'react';
import type { Request } from '../../protocol/approvals.ts';
import { onDemand } from '../controls/on-demand.tsx';
import { Revealed } from '../controls/revealed.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { actionOf, fieldsOf } from '../own-tools.ts';
import { baseName } from '../paths.ts';
import { Place } from '../state/session-views.ts';
import { counted, firstLine } from '../wording.ts';

const Diff = onDemand(async () => (await import('../code/diff.tsx')).Diff);

export function headline(request: Request): string {
  switch (request.kind) {
    case 'command':
      return 'Run this command?';
    case 'edit':
      return request.files.length > 1
        ? `Change ${counted(request.files.length, 'file')}?`
        : 'Change this file?';
    case 'tool':
      return `${actionOf(request.name) ?? 'Use this tool'}?`;
    case 'permission':
      return 'Allow more access for this turn?';
    case 'question':
      return request.questions.length > 1 ? 'Questions for you' : 'A question for you';
    case 'plan':
      return 'Go ahead with this plan?';
  }
}

export function subject(request: Request): string {
  switch (request.kind) {
    case 'command':
      return firstLine(request.command);
    case 'edit':
      return request.files.map(({ path }) => baseName(path)).join(', ');
    case 'tool':
      return request.name;
    case 'permission':
      return request.access.join(', ');
    case 'question':
      return request.questions[0]?.text ?? '';
    case 'plan':
      return firstLine(request.text).replace(/^#+ /, '');
  }
}

/** What would happen, whole. */
export function RequestBody({
  request,
}: {
  request: Exclude<Request, { kind: 'question' }>;
}): ReactNode {
  const { cwd } = use(Place);
  switch (request.kind) {
    case 'command':
      return (
        <>
          <Verbatim text={request.command} />
          <p className="text-xs wrap-anywhere text-muted">
            in <Revealed text={request.cwd || cwd} />
          </p>
        </>
      );
    case 'edit':
      return (
        <div className="flex max-h-[30dvh] flex-col overflow-hidden rounded-lg border bg-page">
          <Diff diff={request.diff} files={request.files} />
        </div>
      );
    case 'tool':
      return actionOf(request.name) ? (
        <Fields input={request.input} />
      ) : (
        <Verbatim text={`${request.name}\n${request.input}`} />
      );
    case 'permission':
      return <Verbatim text={request.access.join('\n')} />;
    case 'plan':
      return <Markdown text={request.text} />;
  }
}

function Fields({ input }: { input: string }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1 rounded-lg bg-soft px-3 py-2 empty:hidden">
      {fieldsOf(input).map(([name, text]) => (
        <Fragment key={name}>
          <dt className="text-xs text-muted">
            <Revealed text={name} />
          </dt>
          <dd className="verbatim">
            <Revealed text={text} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Verbatim({ text }: { text: string }): ReactNode {
  return (
    <pre className="verbatim rounded-lg bg-soft px-3 py-2">
      <Revealed text={text} />
    </pre>
  );
}
