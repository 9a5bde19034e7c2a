import { copyFileSync, existsSync, statSync, symlinkSync } from 'node:fs';

/** Makes a file or folder appear in a second place. Windows links only folders without privileges. */
export function share(original: string, place: string): void {
  const stats = statSync(original, { throwIfNoEntry: false });
  if (stats?.isFile() && process.platform === 'win32') copyFileSync(original, place);
  else if (stats && !existsSync(place)) symlinkSync(original, place, 'junction');
}
