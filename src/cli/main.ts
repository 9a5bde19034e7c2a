import { CommanderError } from 'commander';
import { disconnect } from './connect.ts';
import { output } from './output.ts';
import { program } from './program.ts';
import { parseKeepingText } from './text.ts';
import { usageError } from './usage.ts';

try {
  await parseKeepingText(program, process.argv.slice(2));
} catch (error) {
  if (!(error instanceof CommanderError)) output.fail(error);
  else if (error.exitCode !== 0) output.fail(usageError(program, error));
} finally {
  disconnect();
}
