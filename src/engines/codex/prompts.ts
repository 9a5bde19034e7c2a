/** Separates a person's words from the context that Codex's editor plug-ins and app put in front. */
import type { ContentOf, MessageContext } from '../../protocol/rows.ts';

/** The shorter heading could be a person's own, so it counts only after a known first line. */
const PREFACE =
  /^\s*(# [^]*?\n## My request for Codex:|# (Context from my IDE|Files \w+ by the user|Selected text:|In app browser:)[^]*?\n## My request:)\n?/;

export function promptIn(message: string): Pick<ContentOf<'user'>, 'text' | 'context'> {
  const [preface] = PREFACE.exec(message) ?? [];
  if (!preface) return { text: message };
  const named = preface
    .split('\n')
    .map(contextOf)
    .filter((context) => context !== undefined);
  const context: MessageContext[] = named.length > 0 ? named : [{ kind: 'other', name: 'Context' }];
  return { text: message.slice(preface.length).trim(), context };
}

function contextOf(heading: string): MessageContext | undefined {
  if (heading.startsWith('## Active selection')) return { kind: 'selection', name: 'Selection' };
  if (heading.startsWith('## Open tabs')) return { kind: 'other', name: 'Open tabs' };
  const [, path] = /^## (?:Active file|\S.*\.\w+): (.+)$/.exec(heading) ?? [];
  return path ? { kind: 'file', name: path } : undefined;
}
