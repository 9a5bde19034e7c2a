import type { Approval } from '../protocol/approvals.ts';
import type { ChangedFile } from '../protocol/changes.ts';
/** Rows and approvals as text for a terminal. */
import type { Usage } from '../protocol/relay.ts';
import type { FileChange, Question, Row, RowOf } from '../protocol/rows.ts';
import { bold, dim, plain, revealed, shortId } from './output.ts';

const MARKS = { pending: '[ ]', active: '[>]', done: '[x]' };

export function describeRow(row: Row): string {
  const [line, ...rest] = contentOf(row).map((part) => part && plain(part).trimEnd());
  const outcome = [
    row.kind === 'command' && row.exitCode
      ? `exit ${row.exitCode}`
      : row.status !== 'done' && row.status,
    row.decision &&
      row.decision.choice !== 'no' &&
      row.kind !== 'question' &&
      `allowed from ${row.decision.by}`,
    row.decision?.reason,
  ].filter(Boolean);
  const note = outcome.length > 0 ? dim(` (${plain(outcome.join(', '))})`) : '';
  const style = { user: bold, reasoning: dim, notice: dim }[row.kind as string] ?? String;
  const details = rest.filter((part) => !!part).map((part = '') => dim(indented(part)));
  return [`${style(line ?? '')}${note}`, ...details].join('\n');
}

/** Everything, with nothing hidden: this is what the person decides on. */
export function describeApproval(approval: Approval): string {
  const { approvalId, sessionId, kind, askedBy, reason, outside, rule } = approval;
  const lines = [
    ...requestOf(approval),
    askedBy && `Asked by: ${askedBy}`,
    reason && `Reason: ${reason}`,
    outside.length > 0 && `Outside the project: ${outside.join(', ')}`,
    rule && `--always saves: ${rule}`,
  ];
  const heading = `${bold(shortId(approvalId))}  ${kind} in session ${shortId(sessionId)}`;
  return `${heading}\n${indented(revealed(lines.filter(Boolean).join('\n')))}\n`;
}

/** The row's own line, then what goes beneath it. */
function contentOf(row: Row): (string | undefined)[] {
  switch (row.kind) {
    case 'user':
      return [
        `${row.by ?? ''}> ${row.text}${imageMarks(row)}`,
        row.context?.map(({ name }) => `[${name}]`).join(' '),
      ];
    case 'assistant':
    case 'reasoning':
    case 'notice':
      return [row.text];
    case 'command':
      return [`$ ${row.command}`, row.output];
    case 'edit':
      return [`Edit ${row.files.map(fileOf).join(', ')}`, row.diff, row.output];
    case 'tool':
      return [`${row.name} ${row.argument}${imageMarks(row)}`, row.input, row.output];
    case 'plan':
      return ['Plan', row.text];
    case 'checklist':
      return ['Checklist', ...row.items.map(({ state, text }) => `${MARKS[state]} ${text}`)];
    case 'question':
      return [
        row.blocking || row.answers ? 'Question' : `Question ${row.id}`,
        ...row.questions.flatMap((question, i) => [
          questionOf(question),
          row.answers?.[i]?.join(', '),
        ]),
      ];
    case 'subagent':
      return [`Subagent ${row.title} [${row.id}]`, row.input, row.output];
  }
}

function imageMarks({ images = [] }: RowOf<'user' | 'tool'>): string {
  return ' [image]'.repeat(images.length);
}

function requestOf(approval: Approval): string[] {
  switch (approval.kind) {
    case 'command':
      return [`$ ${approval.command}`, `In: ${approval.cwd}`];
    case 'edit':
      return [approval.diff.trimEnd()];
    case 'tool':
      return [approval.name, approval.input];
    case 'permission':
      return approval.access;
    case 'question':
      return approval.questions.map(questionOf);
    case 'plan':
      return [approval.text];
  }
}

export function fileOf({ path, movedTo, added, removed }: FileChange): string {
  return `${path}${movedTo ? ` → ${movedTo}` : ''} +${added} −${removed}`;
}

function questionOf({ text, options }: Question): string {
  return options.length > 0 ? `${text} (${options.map(({ label }) => label).join(' / ')})` : text;
}

function indented(text: string): string {
  return text.replaceAll(/^/gm, '    ');
}

export function describeUsage({ plan, devices, guests, sessions }: Usage): string {
  const quotas = Object.entries({ devices, guests, sessions }).map(
    ([kind, { used, most }]) => `${kind} ${used}${most === null ? '' : `/${most}`}`,
  );
  return `${plan ?? 'unlimited'}: ${quotas.join(', ')}`;
}

export function summaryOf(file: ChangedFile): string {
  const note = { add: 'new', delete: 'deleted', update: '' }[file.change];
  const notes = [note, file.binary && 'binary'].filter(Boolean).join(', ');
  return fileOf(file) + (notes && ` (${notes})`);
}
