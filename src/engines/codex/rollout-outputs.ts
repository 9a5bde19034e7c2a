/** Reads the result of a tool call from the text that the model was given. */
import type { RowContent, RowStatus } from '../../protocol/rows.ts';
import { parse } from './rollout-records.ts';

export function withOutput(row: RowContent, text: string): RowContent {
  const { output, exitCode } = outcomeOf(text);
  const status = statusAfter(text, exitCode);
  switch (row.kind) {
    case 'command':
      return { ...row, status, exitCode, output: output || undefined };
    case 'edit':
      if (row.status !== 'running') return row;
      return { ...row, status, output: status === 'failed' ? output : undefined };
    case 'question': {
      const { answers } = parse<{ answers: Record<string, { answers: string[] }> }>(text);
      const given = Object.values(answers ?? {}).map((one, i) =>
        row.questions[i]?.secret ? ['•••'] : one.answers,
      );
      return { ...row, status: answers ? 'done' : 'failed', answers: answers && given };
    }
    case 'tool': {
      // Any other tool's result may use these words about something else.
      const isCodexSpeaking = /^(Script failed|aborted by user|unsupported call)/.test(text);
      const ended = isCodexSpeaking || row.status === 'failed' ? 'failed' : 'done';
      return { ...row, status: ended, output: output || undefined };
    }
    default:
      return row;
  }
}

/** Results were once JSON, and are now a few lines of headings and then `Output:`. */
export function outcomeOf(text: string): { output: string; exitCode: number | undefined } {
  const { output, metadata } = parse<{ output: string; metadata: { exit_code?: number } }>(text);
  if (metadata) return { output: output ?? '', exitCode: metadata.exit_code };
  const [headings = ''] = /^(?:[^\n]*\n){1,6}?Output:\n\n?/.exec(text) ?? [];
  const code = /(?:Exit code:|exited with code) (-?\d+)/.exec(headings)?.[1];
  return {
    output: text.slice(headings.length),
    exitCode: code === undefined ? undefined : Number(code),
  };
}

function statusAfter(text: string, exitCode: number | undefined): RowStatus {
  if (exitCode !== undefined) return exitCode === 0 ? 'done' : 'failed';
  if (/^[^\n]*rejected by user(?! approval)/.test(text)) return 'declined';
  if (/^(Wall time.*\n)?aborted by user/.test(text)) return 'interrupted';
  return /^(Script failed|[^\n]*\b(rejected|aborted|failed)\b)/.test(text) ? 'failed' : 'done';
}
