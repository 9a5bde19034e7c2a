import type { Row } from '../protocol/rows.ts';
import { wholeRow } from './bodies.ts';
import type { Connection } from './connection.ts';
import { readBack } from './pages.ts';

const ROWS_AT_ONCE = 50;

/** A whole session as Markdown, piece by piece. */
export async function* exportMarkdown(
  connection: Connection,
  sessionId: string,
): AsyncGenerator<string> {
  const { rows } = await readBack(connection, { sessionId }, () => false);
  const { session } = await connection.call('session.detail', { sessionId });
  yield `# ${session.title}\n\n${session.engine} in ${session.cwd}\n`;
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
    const heads = rows.slice(from, from + ROWS_AT_ONCE);
    const whole = await Promise.all(heads.map((head) => wholeRow(connection, { sessionId }, head)));
    yield whole
      .flatMap((row) => [...blocksOf(row), quoted(row.decision?.reason)])
      .flatMap((block) => (block ? `\n${block}\n` : []))
      .join('');
  }
}

function blocksOf(row: Row): (string | undefined)[] {
  const outcome = row.status === 'done' ? '' : ` (${row.status})`;
  const did = (verb: string): string =>
    row.status === 'declined' ? '**Declined**' : `**${verb}**${outcome}`;
  switch (row.kind) {
    case 'user':
      return [
        `## ${row.by ?? 'You'}`,
        quoted(row.text),
        row.images && `*Images attached: ${row.images.length}*`,
        row.context && `*Context: ${row.context.map(({ name }) => name).join(', ')}*`,
        '## Agent',
      ];
    case 'assistant':
      return [row.text];
    case 'reasoning':
      return row.text ? ['**Thought**', quoted(row.text)] : [];
    case 'command':
      return [did('Ran'), fenced(row.command, 'sh'), fenced(row.output)];
    case 'edit':
      return [
        did(row.status === 'done' ? 'Edited' : 'Edit'),
        fenced(row.diff, 'diff'),
        fenced(row.output),
      ];
    case 'tool':
      return [
        `**${row.name}**${outcome}`,
        fenced(row.input ?? row.argument),
        fenced(row.output),
        row.images && `*Images: ${row.images.length}*`,
      ];
    case 'subagent':
      return [`**Subagent:** ${row.title}${outcome}`, quoted(row.input), row.output];
    case 'plan':
      return [`**Plan**${outcome}`, row.text];
    case 'checklist':
      return [
        row.items
          .map(({ state, text }) => `- [${state === 'done' ? 'x' : ' '}] ${text}`)
          .join('\n'),
      ];
    case 'question':
      return row.questions.flatMap(({ text }, index) => [
        `**Asked:** ${text}`,
        quoted(row.answers?.[index]?.join(', ')),
      ]);
    case 'notice':
      return [quoted(row.text)];
  }
}

function quoted(text: string | undefined): string | undefined {
  return text && text.replaceAll(/^/gm, '> ');
}

/** The fence is longer than any in the text, which therefore cannot end it. */
function fenced(text: string | undefined, language = ''): string | undefined {
  if (!text) return undefined;
  const longest = text.matchAll(/`+/g).reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}
