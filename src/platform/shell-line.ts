import { quote } from 'shlex';

/** A line for the person to paste into their own shell, that runs a command in a folder. */
export function commandIn(folder: string, command: string): string {
  if (process.platform === 'win32') return `cd '${folder.replaceAll("'", "''")}'; ${command}`;
  return `cd ${quote(folder)} && ${command}`;
}
