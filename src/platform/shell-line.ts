import { quote } from 'shlex';

/** A line for the person to paste into their own shell, that runs a command in a folder. */
export function commandIn(folder: string, command: string): string {
  if (process.platform === 'win32') return `cd '${folder.replaceAll("'", "''")}'; ${command}`;
  return `cd ${quote(folder)} && ${command}`;
}

/** The same, for a program with some variables set. */
export function commandWith(env: Record<string, string>, words: string[]): string {
  const variables = Object.entries(env);
  if (process.platform !== 'win32')
    return [
      ...variables.map(([name, value]) => `${name}=${quote(value)}`),
      ...words.map(quote),
    ].join(' ');
  const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
  return [
    ...variables.map(([name, value]) => `$env:${name}=${quoted(value)};`),
    '&',
    ...words.map(quoted),
  ].join(' ');
}
