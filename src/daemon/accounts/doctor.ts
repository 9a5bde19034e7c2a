import { execFile } from 'node:child_process';
import { statfsSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Engine } from '../../engines/engine.ts';
import type { Check } from '../../protocol/accounts.ts';
import type { RemoteStatus } from '../../protocol/devices.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Workspace } from '../workspace/workspace.ts';

const LEAST_FREE_BYTES = 500e6;

export async function examine(
  { sessions, stores, reinsHome, environment }: Workspace,
  remote: RemoteStatus,
): Promise<Check[]> {
  const env = await environment;
  const version = async (name: string, program: () => string, advice = ''): Promise<Check> => {
    try {
      const { stdout } = await promisify(execFile)(program(), ['--version'], {
        env,
        timeout: 20_000,
        windowsHide: true,
      });
      return { name, state: 'good', message: stdout.trim() };
    } catch (error) {
      return { name, state: 'bad', message: advice || messageOf(error) };
    }
  };

  async function ofEngine(engine: Engine): Promise<Check[]> {
    const { label, engine: id } = engine.info;
    const program = await version(label, () => engine.binary());
    const accounts = (program.state === 'good' ? stores.accounts.list(id) : []).map(
      async ({ accountId, name }): Promise<Check> => {
        const status = await engine.status(stores.accounts.credentials(id, accountId));
        if (status.state === 'ready')
          return { name: `${label}: ${name}`, state: 'good', message: `Paid by ${status.payer}.` };
        // Many people use one engine only.
        return {
          name: `${label}: ${name}`,
          state: accountId === id && status.state === 'signed-out' ? 'unused' : 'bad',
          message: status.message,
        };
      },
    );
    return [program, ...(await Promise.all(accounts))];
  }

  const { bavail, bsize } = statfsSync(reinsHome);
  const damage = stores.appdata.get<{ quick_check: string }>('PRAGMA quick_check')?.quick_check;
  const storage =
    damage !== 'ok'
      ? `appdata.db is damaged (${damage}). Quit Reins and restore it from a backup.`
      : bavail * bsize < LEAST_FREE_BYTES && 'The disk is nearly full. Free some room.';
  const relay = {
    off: ['unused', 'Remote access is off. `reins remote on` switches it on.'],
    connecting: ['good', `Connecting to ${remote.relay}.`],
    online: ['good', `Connected to ${remote.relay}.`],
    offline: [
      'bad',
      `${remote.reason} Check the relay and your network, or run \`reins remote on\` again.`,
    ],
  } as const;
  return [
    ...(await Promise.all(sessions.engines.map(ofEngine))).flat(),
    await version(
      'Git',
      () => 'git',
      'Git is not installed. Changes, rewinding files and worktrees need it.',
    ),
    {
      name: 'Storage',
      state: storage ? 'bad' : 'good',
      message: storage || `${reinsHome}, with ${Math.round((bavail * bsize) / 1e9)} GB free.`,
    },
    { name: 'Relay', state: relay[remote.state][0], message: relay[remote.state][1] },
  ];
}
