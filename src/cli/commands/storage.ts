import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { markPreparing, reinsHome } from '../../daemon/home.ts';
import type { RepairReport } from '../../daemon/repair/repair.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { confirm } from '../confirm.ts';
import { daemon, prepareHome, target } from '../connect.ts';
import { output } from '../output.ts';
import { quitDaemon } from './daemon.ts';

const LOCK_PATIENCE_MS = 30_000;
const LOCK_PAUSE_MS = 100;
const NOTHING_DAMAGED = 'Nothing is damaged, so nothing was changed.';

/** What a person may miss after damage to a table, where no transcript holds it. */
const HELD_IN: Record<string, string> = {
  accounts: 'added accounts',
  approvalLog: 'the log of approvals',
  devices: 'paired devices and signed-in browsers',
  images: 'images',
  outbox: 'waiting messages',
  projects: 'trusted folders',
  rewinds: 'the undo of rewinds',
  rows: 'rows that no transcript holds',
  rules: 'saved rules',
  sessions: "sessions' names and settings",
  settings: 'settings',
  turnChanges: 'checkpoints',
  turns: 'checkpoints',
};

export function addStorageCommands(program: Command): void {
  program
    .command('backup')
    .description("copy both databases into the backups folder of Reins's home")
    .action(async () => {
      const { paths } = await daemon().call('daemon.backUp', {});
      output.print({ paths }, ['Backed up to:', ...paths].join('\n  '));
    });
  program
    .command('repair')
    .description('rebuild a damaged database from what is left of it, a backup and the transcripts')
    .option('--yes', 'do not ask first')
    .action(repairHome);
}

async function repairHome({ yes }: { yes?: boolean }): Promise<void> {
  if (target.on !== undefined)
    throw new ReinsError('forbidden', 'Reins can be repaired only on its own computer.');
  const home = reinsHome();
  prepareHome(home);
  const { findDamagedDatabases, repair } = await import('../../daemon/repair/repair.ts');
  const found = await findDamagedDatabases(home);
  if (found.length === 0) return output.print({ databases: [] }, NOTHING_DAMAGED);

  const faults = found.map(({ schema, fault }) => `${schema.name}.db is damaged (${fault}).`);
  const question = `${faults.join(' ')} A repair quits Reins, and stops any running turns.`;
  if (!yes && !process.stdin.isTTY)
    throw new ReinsError('storage', `${question} To go ahead, run \`reins repair --yes\`.`);
  if (!yes && !(await confirm(`${question} Go ahead?`)))
    throw new ReinsError('conflict', 'Nothing was changed.');

  await quitDaemon();
  using _lock = await waitForLock(home);
  using _mark = markPreparing(home);
  // Quitting wrote to the databases, and another repair may have had the lock first.
  const damaged = (await findDamagedDatabases(home)).map(({ schema }) => schema);
  if (damaged.length === 0) return output.print({ databases: [] }, NOTHING_DAMAGED);
  const report = await repair(home, damaged);
  output.print(report, describeRepair(report));
}

async function waitForLock(home: string): Promise<Disposable> {
  const { takeInstanceLock } = await import('../../daemon/store/instance-lock.ts');
  for (const deadline = Date.now() + LOCK_PATIENCE_MS; Date.now() < deadline;) {
    const lock = takeInstanceLock(home);
    if (lock) return lock;
    await sleep(LOCK_PAUSE_MS);
  }
  throw new ReinsError(
    'conflict',
    'Reins is still running. End it, then run `reins repair` again.',
  );
}

function describeRepair({ databases, remadeSessions, keptIn }: RepairReport): string {
  const lines = databases.map(({ path, damagedTables, backup }) => {
    const repaired = `Repaired ${basename(path)}.`;
    const affected = [...new Set(damagedTables.flatMap((table) => HELD_IN[table] ?? []))].join(
      ', ',
    );
    if (!affected) return repaired;
    const filled = backup
      ? `The backup of ${new Date(backup.madeAt).toLocaleString()} filled the gaps, so later changes may be missing from`
      : 'There was no backup, so something may be missing from';
    return `${repaired} ${filled}: ${affected}.`;
  });
  if (remadeSessions > 0)
    lines.push(
      `Sessions made again from their transcripts, and set to read only: ${remadeSessions}.`,
    );
  if (keptIn) lines.push(`The damaged files stay in ${keptIn} for 30 days.`);
  return [
    ...lines,
    'Run `reins` to start again. It reads the transcripts anew in the background.',
  ].join('\n');
}
