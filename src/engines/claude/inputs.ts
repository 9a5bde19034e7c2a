/** Reads what Claude files under "user". Much of it nobody typed, each kind in a tag of its own. */
import { stripVTControlCharacters } from 'node:util';
import type { RowContent, RowStatus } from '../../protocol/rows.ts';
import type { RowFact, TranscriptFact } from '../engine.ts';
import { abortedFacts, endFact, noticeFact, rowFact, textOf, turnFact } from '../facts.ts';
import { compactionBefore } from './notices.ts';
import { composerOf, promptIn, type Composer } from './prompts.ts';
import { blocksOf, type Content, type Earlier, type Line } from './records.ts';
import { imagesIn, savedOutput } from './tools.ts';

const TASK_STATUSES: Record<string, RowStatus> = { completed: 'done', failed: 'failed' };
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&amp;': '&' };

export function taskStatus(status = ''): RowStatus {
  return TASK_STATUSES[status] ?? 'interrupted';
}

export function userFacts(line: Line, id: string, earlier: Earlier): TranscriptFact[] {
  const blocks = blocksOf(line.message?.content);
  const text = textOf(blocks);
  if (line.isMeta && /^\w+ hook feedback:/.test(text)) return [noticeFact(id, 'info', text.trim())];
  if (line.isMeta || line.isCompactSummary || line.noCommandRan) return [];
  if (blocks.some(({ type }) => type === 'tool_result')) return [];
  const ids = [...new Set([...(line.mergedSendUuids ?? []), id])];
  // A person's own words can look like anything, and they are the proof of a delivery.
  const composer = composerOf(line);
  if (line.promptSource === 'sdk' || composer === 'terminal')
    return messageFacts(ids, blocks, composer);
  if (text.startsWith('[Request interrupted by user')) return abortedFacts(id);
  const isCompact = text.startsWith('<command-name>/compact<');
  return [
    ...inputFacts(ids, blocks, line.parentUuid),
    ...(isCompact ? compactionBefore(earlier) : []),
  ];
}

export function inputFacts(
  ids: string[],
  content: Content,
  parent?: string | null,
): TranscriptFact[] {
  const id = ids.at(-1) ?? '';
  const text = textOf(content);
  const inner = (tag: string): string | undefined => within(tag, text);
  switch (/^<([\w-]+)>/.exec(text)?.[1]) {
    case 'task-notification':
      return [...taskEndFacts(text), turnFact('begun')];
    case 'command-name':
    case 'command-message':
      return messageFacts(ids, `${inner('command-name')} ${inner('command-args') ?? ''}`.trim());
    case 'user-memory-input':
      return [...messageFacts(ids, `# ${inner('user-memory-input')}`), turnFact('finished')];
    case 'local-command-caveat':
      return [];
    case 'bash-input':
      return [rowFact({ id, kind: 'command', status: 'done', command: inner('bash-input') ?? '' })];
    case 'bash-stdout':
    case 'bash-stderr':
      return [shellOutputFact(parent ?? id, text)];
    case 'local-command-stdout':
    case 'local-command-stderr': {
      const failure = inner('local-command-stderr');
      const said = stripVTControlCharacters(failure || inner('local-command-stdout') || '').trim();
      const isNews = said && !/^(Compacted|Set model to|\(no content\))/.test(said);
      const notices = isNews ? [noticeFact(id, failure ? 'error' : 'info', said)] : [];
      return [...notices, turnFact('finished')];
    }
    default:
      return messageFacts(ids, content);
  }
}

export function messageFacts(
  ids: string[],
  content: Content,
  composer: Composer = 'host',
): TranscriptFact[] {
  const prompt = promptIn(blocksOf(content), composer);
  const { images } = imagesIn(content);
  return [
    ...ids.map((id) => rowFact({ id, kind: 'user', status: 'done', ...prompt, images })),
    turnFact('begun'),
  ];
}

/** The end of a command, subagent or workflow that ran in the background. */
export function taskEndFacts(notification: string): RowFact[] {
  const inner = (tag: string): string | undefined => within(tag, notification);
  const id = inner('tool-use-id');
  if (!id || !inner('status')) return [];
  const code = /exit code (\d+)\)?$/.exec(inner('summary') ?? '')?.[1];
  const withCommandOutcome = (row: RowContent): RowContent => {
    if (row.kind !== 'command') return row;
    const output = savedOutput(inner('output-file')) || row.output;
    return { ...row, output, exitCode: code === undefined ? row.exitCode : Number(code) };
  };
  return [
    endFact(id, taskStatus(inner('status')), unescaped(inner('result') ?? '')),
    { type: 'amend', id, amend: withCommandOutcome },
  ];
}

/** What a command printed that the person ran with `!`. */
function shellOutputFact(id: string, text: string): RowFact {
  const printed = [within('bash-stdout', text), within('bash-stderr', text)].filter(Boolean);
  const output = unescaped(printed.join('\n')) || undefined;
  const exitCode = Number(within('bash-exit-code', text)) || undefined;
  const status = exitCode ? 'failed' : 'done';
  return {
    type: 'amend',
    id,
    amend: (row) => (row.kind === 'command' ? { ...row, status, exitCode, output } : row),
  };
}

function within(tag: string, text: string): string | undefined {
  return new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1]?.trim();
}

function unescaped(text: string): string {
  return text.replaceAll(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity);
}
