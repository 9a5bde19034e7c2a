import { createInterface } from 'node:readline/promises';

/** Asks the person at the terminal. Anything but yes is no. */
export async function confirm(question: string): Promise<boolean> {
  using terminal = createInterface({ input: process.stdin, output: process.stderr });
  return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim());
}
