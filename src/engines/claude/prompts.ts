/** Separates a person's words from what Claude Code and editors wrap around them. */
import type { ContentOf, MessageContext } from '../../protocol/rows.ts';
import type { Block, Line } from './records.ts';

type Prompt = Pick<ContentOf<'user'>, 'text' | 'context' | 'by'>;

const PASTE = /\n{0,2}<pasted_content id="(\w+)">\n([^]*?)\n?<\/pasted_content(?: id="\1")?>\n?/g;
/** Claude puts a backslash into such a tag where the person wrote it. */
const ESCAPED_PASTE_TAG = /<\\(?= *\/? *pasted_content)/gi;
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

/**
 * What put a message together. Claude's own `terminal` marks pastes and adds nothing else. Reins,
 * like any program on the `sdk`, passes on what the person wrote. Any other `host`, such as an
 * editor's plug-in, may add context.
 */
export type Composer = 'terminal' | 'sdk' | 'host';

export function composerOf({ entrypoint, promptSource, attachment }: Line): Composer {
  const wasQueuedInTerminal = entrypoint === 'cli' && attachment?.origin?.kind === 'human';
  if (promptSource === 'typed' || promptSource === 'queued' || wasQueuedInTerminal)
    return 'terminal';
  return entrypoint === 'sdk-ts' ? 'sdk' : 'host';
}

export function promptIn(blocks: Block[], composer: Composer): Prompt {
  const context: MessageContext[] = [];
  const words: string[] = [];
  for (const { type, text, title } of blocks) {
    if (type === 'document') context.push({ kind: 'file', name: title ?? 'Document' });
    if (text === undefined) continue;
    const { added, rest } = splitContext(text, composer);
    context.push(...added);
    if (rest || !text) words.push(composer === 'sdk' ? rest : withPastesUnwrapped(rest));
  }
  // Claude cuts a message from the SDK into two blocks after a reminder at its start.
  const wasCut = composer === 'sdk' && words[0]?.startsWith('<system-reminder>');
  const text = words.join(wasCut ? '' : '\n');
  const [, , by, message] = (composer === 'host' && RELAYED.exec(text)) || [];
  return { text: message?.trim() ?? text, by, context: context.length > 0 ? context : undefined };
}

/** Tools put context in front. The same tags further on are something that the person wrote. */
function splitContext(text: string, composer: Composer): { added: MessageContext[]; rest: string } {
  const added: MessageContext[] = [];
  let rest = text;
  for (let found; composer !== 'terminal' && (found = CONTEXT.exec(rest));) {
    const context = contextOf(found[1] ?? '', found[2] ?? '');
    // Through the SDK, only an editor's own wording shows that a tag is not the person's.
    if (composer === 'sdk' && context.kind === 'other') break;
    added.push(context);
    rest = rest.slice(found[0].length);
  }
  return { added, rest };
}

function withPastesUnwrapped(text: string): string {
  const unwrapped = text.replaceAll(
    PASTE,
    (whole: string, _id: string, pasted: string, at: number) => {
      const before = at > 0 ? '\n' : '';
      const after = at + whole.length < text.length ? '\n' : '';
      return before + pasted + after;
    },
  );
  return unwrapped.replaceAll(ESCAPED_PASTE_TAG, '<');
}

function contextOf(tag: string, body: string): MessageContext {
  const [, opened] = /^The user opened the file (.+?) in the IDE/.exec(body) ?? [];
  if (opened) return { kind: 'file', name: opened };
  const [, from, to, path] =
    /^The user selected the lines (\d+) to (\d+) from (.+?):?$/m.exec(body) ?? [];
  if (path) return { kind: 'selection', name: `${path}:${from}-${to}` };
  return { kind: 'other', name: CONTEXT_NAMES[tag] ?? 'Editor context' };
}
