/** Words the items that become `tool` rows, and finds the pictures that they hold. */
import type { ContentOf } from '../../protocol/rows.ts';
import { argumentOf, asText, inlineImages, textOf } from '../facts.ts';
import type { Item, WebAction } from './frames.ts';

type Tool = Omit<ContentOf<'tool'>, 'id' | 'kind' | 'status'>;
type Pictures = ReturnType<typeof inlineImages>;

export function toolOf(item: Item): Tool {
  switch (item.type) {
    case 'mcpToolCall': {
      const { content, structuredContent } = item.result ?? {};
      const output = item.error?.message ?? (textOf(content) || asText(structuredContent));
      return callOf(`${item.server}.${item.tool}`, item.arguments, output);
    }
    case 'dynamicToolCall':
      return callOf(
        item.namespace ? `${item.namespace}.${item.tool}` : item.tool,
        item.arguments,
        textOf(item.contentItems),
      );
    case 'functionCallOutput':
      return callOf(item.name, undefined, textOf(item.output));
    case 'webSearch':
      return webToolOf({ ...item.action, query: item.query || item.action?.query });
    case 'imageView':
      return viewOf(item.path);
    case 'sleep':
      return { action: 'other', name: 'Wait', argument: lengthOfTime(item.durationMs) };
    case 'imageGeneration': {
      const limit = 'The usage limit for images has been reached.';
      const output = item.failure?.type === 'usageLimitExceeded' ? limit : item.savedPath;
      return { ...drawingOf(item.revisedPrompt), output: output ?? undefined };
    }
    default: {
      // A kind of item that is newer than this code.
      const { type, kind, id: _id, status: _status, ...fields } = item as Item & { kind?: string };
      return callOf(kind ?? type, fields);
    }
  }
}

export function callOf(name: string, input: unknown, output?: string): Tool {
  const argument = argumentOf(input);
  return { action: 'other', name, argument, input: asText(input), output: output || undefined };
}

export function webToolOf({ query, queries, url, pattern }: WebAction): Tool {
  if (!url)
    return { action: 'web', name: 'Search the web', argument: query || (queries ?? []).join(', ') };
  if (pattern) return { action: 'web', name: 'Find', argument: `${pattern} in ${url}` };
  return { action: 'web', name: 'Fetch', argument: url };
}

export function viewOf(path: string): Tool {
  return { action: 'read', name: 'View', argument: path, path };
}

export function drawingOf(prompt: string | null | undefined): Tool {
  const argument = argumentOf([prompt]);
  return { action: 'other', name: 'Generate an image', argument, input: prompt ?? undefined };
}

export function picturesIn(item: Item): Pictures {
  switch (item.type) {
    case 'mcpToolCall':
      return inlineImages(
        (item.result?.content ?? []).map(({ mimeType, data }) => ({ type: mimeType, data })),
      );
    case 'dynamicToolCall':
      return picturesAt((item.contentItems ?? []).map(({ imageUrl }) => imageUrl));
    case 'imageGeneration':
      return generatedPicture(item.result);
    default:
      return inlineImages([]);
  }
}

export function generatedPicture(data: string | undefined): Pictures {
  return inlineImages([{ type: 'image/png', data }]);
}

export function picturesAt(dataUrls: (string | undefined)[]): Pictures {
  return inlineImages(
    dataUrls.map((url = '') => {
      const [heading = '', type] = /^data:(.{1,30}?);base64,/.exec(url) ?? [];
      return { type, data: url.slice(heading.length) };
    }),
  );
}

function lengthOfTime(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${Math.round(ms / 1000)} s`;
}
