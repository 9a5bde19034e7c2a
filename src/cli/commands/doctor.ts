import { reinsHome } from '../../daemon/home.ts';
import type { Check } from '../../protocol/accounts.ts';
import { asReinsError } from '../../protocol/errors.ts';
import { daemon, target } from '../connect.ts';
import { output } from '../output.ts';

const STATE_LABELS = { good: 'ok', unused: '-', bad: 'FIX' };

export async function doctor(): Promise<void> {
  const [{ checks }, { pid, version }] = await Promise.all([
    daemon().call('daemon.doctor', {}),
    daemon().call('daemon.status', {}),
  ]).catch(async (error: unknown) => {
    if (asReinsError(error).code === 'storage') await checkStorageWithoutDaemon();
    throw error;
  });
  const message = `${version}, on Node ${process.versions.node}`;
  const all: Check[] = [{ name: 'Reins', state: 'good', message }, ...checks];
  if (output.json) output.print({ pid, checks: all });
  else printChecks(all);
  if (checks.some(({ state }) => state === 'bad')) process.exitCode = 1;
}

/** A daemon that cannot open its databases names only the first fault that it meets. */
async function checkStorageWithoutDaemon(): Promise<void> {
  if (output.json || target.on !== undefined) return;
  const { checkStorage } = await import('../../daemon/upkeep/storage-checks.ts');
  // These fail if the home itself cannot be used, which the daemon's own error says.
  printChecks(await checkStorage(reinsHome()).catch(() => []));
}

function printChecks(checks: Check[]): void {
  output.table(checks, ({ name, state, message }) => [STATE_LABELS[state], name, message], '');
}
