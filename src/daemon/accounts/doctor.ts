import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Engine } from '../../engines/engine.ts';
import type { Account, Check } from '../../protocol/accounts.ts';
import type { RemoteStatus } from '../../protocol/devices.ts';
import type { EngineStatus } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import { checkSecrets } from '../secrets/check.ts';
import type { Upkeep } from '../upkeep/upkeep.ts';
import type { Workspace } from '../workspace/workspace.ts';

export async function examine(
  { sessions, stores, secrets, environment }: Workspace,
  remote: RemoteStatus,
  upkeep: Upkeep,
): Promise<Check[]> {
  const secretsCheck = checkSecrets(secrets);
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
      async (account): Promise<Check> => ({
        name: `${label}: ${account.name}`,
        ...verdictOn(
          account,
          await engine.status(stores.accounts.credentials(id, account.accountId)),
        ),
      }),
    );
    return [program, ...(await Promise.all(accounts))];
  }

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
    ...(await upkeep.check()),
    await secretsCheck,
    { name: 'Relay', state: relay[remote.state][0], message: relay[remote.state][1] },
  ];
}

function verdictOn(
  { accountId, engine, baseUrl, model }: Account,
  status: EngineStatus,
): Omit<Check, 'name'> {
  const command = (verb: string): string => `\`reins accounts ${verb} ${accountId.slice(0, 8)}\``;
  if (status.state === 'ready') {
    const provider = baseUrl && `${model} at ${baseUrl}. ${command('test')} asks it.`;
    return { state: 'good', message: provider ?? `Paid by ${status.payer}.` };
  }
  if (status.state !== 'signed-out') return { state: 'bad', message: status.message };
  // Many people use one engine only.
  if (accountId === engine) return { state: 'unused', message: status.message };
  return { state: 'bad', message: `Not signed in. Run ${command('login')}.` };
}
