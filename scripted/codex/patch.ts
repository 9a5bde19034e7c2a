/** Patches for `apply_patch`. It works on whole lines, so the file is read to complete them. */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export function writePatch({ path, content }: { path: string; content: string }, cwd: string) {
  const before = contentOf(path, cwd);
  if (before) return patch(`*** Update File: ${path}`, '@@', ...change(before, content));
  return patch(`*** Add File: ${path}`, ...marked('+', content));
}

export function editPatch(edit: { path: string; oldText: string; newText: string }, cwd: string) {
  const { path, oldText, newText } = edit;
  const content = contentOf(path, cwd) ?? '';
  const at = content.indexOf(oldText);
  const head = at < 0 ? '' : (content.slice(0, at).split('\n').at(-1) ?? '');
  const rest = at < 0 || oldText.endsWith('\n') ? '' : content.slice(at + oldText.length);
  const tail = rest.split('\n', 1)[0] ?? '';
  const lines = change(head + oldText + tail, head + newText + tail);
  return patch(`*** Update File: ${path}`, '@@', ...lines);
}

function contentOf(path: string, cwd: string): string | undefined {
  const file = resolve(cwd, path);
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

function change(before: string, after: string): string[] {
  return [...marked('-', before), ...marked('+', after)];
}

function marked(sign: '+' | '-', text: string): string[] {
  if (text === '') return [];
  const lines = text.replace(/\n$/, '').split('\n');
  return lines.map((line) => sign + line);
}

function patch(...lines: string[]): string {
  return ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
}
