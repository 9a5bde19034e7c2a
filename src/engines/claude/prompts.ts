/** Separates a person's words from what Claude Code and editors wrap around them. */
import type { ContentOf, MessageContext } from '../../protocol/rows.ts';
import { textOf } from '../facts.ts';
import type { Block } from './records.ts';

type Prompt = Pick<ContentOf<'user'>, 'text' | 'context' | 'by'>;

const PASTE = /\n{0,2}<pasted_content id="(\w+)">\n([^]*?)\n?<\/pasted_content(?: id="\1")?>\n?/g;
const CONTEXT =
  /^\s*<(ide_[a-z_]+|system-reminder|terminal(?= name=)|browser(?= tab)|browser_instruction)\b[^>]*>([^]*?)<\/\1>\s*/;
const RELAYED =
  /^<(teammate-message|cross-session-message|agent-message|channel) [^>]*?\b(?:teammate_id|from|source)="([^"]*)"[^>]*>([^]*)<\/\1>\s*$/;

const CONTEXT_NAMES: Record<string, string> = {
  ide_diagnostics: 'Diagnostics',
  'system-reminder': 'Reminder',
  terminal: 'Terminal',
  browser: 'Browser tab',
  browser_instruction: 'Browser instructions',
};

export function promptIn(blocks: Block[]): Prompt {
  const context: MessageContext[] = [];
  const words: string[] = [];
  for (const { type, text, title } of blocks) {
    if (type === 'document') context.push({ kind: 'file', name: title ?? 'Document' });
    if (text === undefined) continue;
    // Tools put context in front. The same tags further on are something that the person wrote.
    let rest = text;
    for (let found; (found = CONTEXT.exec(rest)); rest = rest.slice(found[0].length)) {
      context.push(contextOf(found[1] ?? '', found[2] ?? ''));
    }
    if (rest || !text) words.push(withPastesUnwrapped(rest));
  }
  const text = textOf(words.map((part) => ({ text: part })));
  const [, , by, message] = RELAYED.exec(text) ?? [];
  return { text: message?.trim() ?? text, by, context: context.length > 0 ? context : undefined };
}

function withPastesUnwrapped(text: string): string {
  return text.replaceAll(PASTE, (whole: string, _id: string, pasted: string, at: number) => {
    const before = at > 0 ? '\n' : '';
    const after = at + whole.length < text.length ? '\n' : '';
    return before + pasted + after;
  });
}

function contextOf(tag: string, body: string): MessageContext {
  const [, opened] = /^The user opened the file (.+?) in the IDE/.exec(body) ?? [];
  if (opened) return { kind: 'file', name: opened };
  const [, from, to, path] =
    /^The user selected the lines (\d+) to (\d+) from (.+?):?$/m.exec(body) ?? [];
  if (path) return { kind: 'selection', name: `${path}:${from}-${to}` };
  return { kind: 'other', name: CONTEXT_NAMES[tag] ?? 'Editor context' };
}
