/** Separates a person's words from the context that Codex's editor plug-ins and app put in front. */
import type { ContentOf, MessageContext } from '../../protocol/rows.ts';

/** A person can write any heading, so only these first lines mark a preface. */
const OPENINGS = [
  'Context from my IDE setup',
  String.raw`(?:Files|Applications) \w+ by the user`,
  'Selected text',
  'In app browser',
  'Chrome tabs',
  'MCP app context',
  'Failing PR checks',
  'Pull request merge conflict',
  'Review findings',
  'Response annotations',
  '(?:Diff|Browser) comments',
];
const PREFACE = new RegExp(
  String.raw`^\s*(# (?:${OPENINGS.join('|')}):[^]*?)\n## My request(?: for Codex)?:`,
);
/** These parts of a preface hold what the person wrote beside a diff, a page or an answer. */
const COMMENTS = /^# (?:Diff comments|Browser comments|Response annotations):$/m;

export function promptIn(message: string): Pick<ContentOf<'user'>, 'text' | 'context'> {
  const [whole, preface] = PREFACE.exec(message) ?? [];
  if (!whole || !preface) return { text: message };
  const commentsAt = COMMENTS.exec(preface)?.index ?? preface.length;
  const words = [preface.slice(commentsAt).trim(), message.slice(whole.length).trim()];
  const text = words.filter(Boolean).join('\n\n');
  return commentsAt > 0 ? { text, context: contextIn(preface.slice(0, commentsAt)) } : { text };
}

function contextIn(preface: string): MessageContext[] {
  const named = preface
    .split('\n')
    .map(contextOf)
    .filter((context) => context !== undefined);
  return named.length > 0 ? named : [{ kind: 'other', name: 'Context' }];
}

function contextOf(heading: string): MessageContext | undefined {
  if (heading.startsWith('## Active selection')) return { kind: 'selection', name: 'Selection' };
  if (heading.startsWith('## Open tabs')) return { kind: 'other', name: 'Open tabs' };
  const [, path] = /^## (?:Active file|\S.*\.\w+): (.+)$/.exec(heading) ?? [];
  return path ? { kind: 'file', name: path } : undefined;
}
