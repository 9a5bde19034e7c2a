import { join } from 'node:path';
import { makePrivateFolder, writePrivateFile } from '../../platform/private-files.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { AttachedFile } from '../../protocol/messages.ts';

export const attachmentsFolder = (dataFolder: string, sessionId: string): string =>
  join(dataFolder, 'attachments', sessionId);

/** Saves files durably, and gives the message with their paths at its end. */
export function withFiles(text: string, files: AttachedFile[], folder: string): string {
  if (files.length === 0) return text;
  const contents = files.map(({ data }) => Buffer.from(data, 'base64'));
  if (contents.reduce((sum, { length }) => sum + length, 0) > limits.attachedBytes) {
    throw new ReinsError(
      'too-large',
      `A message can hold ${limits.attachedBytes} bytes of files. Put larger ones in the project.`,
    );
  }
  // The number keeps namesakes apart, and any name from being special to a system.
  const paths = files.map(({ name }, index) =>
    join(folder, `${index + 1}-${name.replaceAll(/[^\p{L}\p{M}\p{N}._-]/gu, '_').slice(-50)}`),
  );
  try {
    makePrivateFolder(folder);
    for (const [index, path] of paths.entries()) writePrivateFile(path, contents[index] ?? '');
  } catch (error) {
    throw new ReinsError('storage', `The attached files could not be saved: ${messageOf(error)}`);
  }
  return [text, paths.map((path) => `Attached: ${path}`).join('\n')].filter(Boolean).join('\n\n');
}
