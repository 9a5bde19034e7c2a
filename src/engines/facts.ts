/** Builds the facts that both engines report. */
import { hash } from 'node:crypto';
import { imageTypes } from '../protocol/limits.ts';
import type { ContentOf, ImageRef, RowContent, RowStatus } from '../protocol/rows.ts';
import type { RowFact, TranscriptFact, TurnState } from './engine.ts';

export function rowFact(row: RowContent): RowFact {
  return { type: 'row', row };
}

export function noticeFact(id: string, topic: ContentOf<'notice'>['topic'], text: string): RowFact {
  return rowFact({ id, kind: 'notice', status: 'done', topic, text });
}

export function compactedFact(id: string): RowFact {
  return noticeFact(id, 'compacted', 'The conversation was compacted.');
}

export function interruptedRow(id: string): RowContent {
  const text = 'Interrupted. The agent’s program ended during this turn.';
  return { id, kind: 'notice', status: 'done', topic: 'interrupted', text };
}

/** Both engines give a line's time in the same field. */
export function timeOf(line: unknown): number | undefined {
  return Date.parse((line as { timestamp?: string }).timestamp ?? '') || undefined;
}

export function turnFact(state: TurnState): TranscriptFact {
  return { type: 'turn', state };
}

export function abortedFacts(id: string): TranscriptFact[] {
  return [noticeFact(id, 'stopped', 'Stopped.'), turnFact('aborted')];
}

/** Images that a line holds inline: what a row says of them, and the facts that store them. */
export function inlineImages(found: { type?: string; data?: string }[]): {
  images: ImageRef[] | undefined;
  facts: TranscriptFact[];
} {
  const facts = found.flatMap(({ type, data }) => {
    const mediaType = imageTypes.find((known) => known === type);
    if (!mediaType || !data) return [];
    const imageId = hash('sha256', Buffer.from(data, 'base64'), 'base64url');
    return { type: 'image', imageId, image: { mediaType, data } } as const;
  });
  const images = facts.map(({ imageId, image }) => ({ imageId, mediaType: image.mediaType }));
  return { images: images.length > 0 ? images : undefined, facts };
}

/** Ends a row that is still running. One that has ended keeps what it knows. */
export function endFact(id: string, status: RowStatus, output?: string): RowFact {
  return {
    type: 'amend',
    id,
    amend: (row) => {
      const ended = row.status === 'running' ? { ...row, status } : row;
      const takesOutput =
        ended.kind === 'command' || ended.kind === 'subagent' || ended.kind === 'tool';
      return takesOutput && output ? { ...ended, output } : ended;
    },
  };
}

/** A tool's input or result, for a person to read. */
export function asText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

/** The text of a list of content blocks, as both engines and MCP write them. */
export function textOf(content: string | readonly { text?: string }[] | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).flatMap(({ text }) => text ?? []).join('\n');
}

/** A tool's input in a few words: its first text that is no id. */
export function argumentOf(input: unknown): string {
  const texts = Object.entries(input ?? {}).filter(([, value]) => typeof value === 'string') as [
    string,
    string,
  ][];
  const [, first] =
    texts.find(([name]) => !/^(engine|device|id)$|Id$|_id$/.test(name)) ?? texts[0] ?? [];
  return first?.split('\n', 1)[0]?.slice(0, 200) ?? '';
}
