/** Reads the JavaScript through which a code-mode model calls its tools. */
import { parse } from './rollout-records.ts';

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;

/** The values of one key in a script's object literals, where they are plain strings. */
export function stringsAfter(key: string, script: string): string[] {
  const found = script.matchAll(new RegExp(String.raw`\b${key}"?\s*:\s*(${STRING})`, 'g'));
  return [...found].map(([, literal = '']) => valueOf(literal));
}

/** The patches that a script spells out, in quotes or in a template. */
export function patchesIn(script: string): string[] {
  const patches = script.match(/\*\*\* Begin Patch[^]*?\*\*\* End Patch/g) ?? [];
  return patches.map((patch) => (patch.includes('\n') ? patch : valueOf(`"${patch}"`)));
}

export function firstStatement(script: string): string {
  return /^\s*(?!\/\/)(\S.{0,199})/m.exec(script)?.[1] ?? '';
}

/** JSON is stricter than JavaScript, as about single quotes. Then only line breaks are decoded. */
function valueOf(literal: string): string {
  const { text } = parse<{ text: string }>(`{"text":${literal}}`);
  return text ?? literal.slice(1, -1).replaceAll(String.raw`\n`, '\n');
}
