import { InvalidArgumentError, Option, type Command } from 'commander';
import type { GuestRole, Invitation, RemoteDevice, RemoteStatus } from '../../protocol/devices.ts';
import { joinComputer } from '../computers.ts';
import { daemon } from '../connect.ts';
import { describeUsage } from '../describe.ts';
import { pick, sessionIdOf, wholeNumber } from '../ids.ts';
import { output, plain, shortId } from '../output.ts';

const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

export function addRemoteCommands(program: Command): void {
  program.commandsGroup('Remote access:');
  addSwitch(program.command('remote').description('show or switch remote access'));

  program
    .command('pair')
    .description('print a link that pairs one device of your own')
    .action(async () => printLink(await daemon().call('device.pair', {})));
  program
    .command('share')
    .description('print a link that admits one guest to one session')
    .argument('<session>')
    .addOption(
      new Option('--role <role>', 'read; also send and stop; also answer approvals')
        .choices(['viewer', 'member', 'approver'])
        .default('viewer'),
    )
    .option(
      '--for <time>',
      'how long link and access last, such as 30m, 8h or 7d (default: 1d)',
      seconds,
    )
    .action(async (typed: string, options: { role: GuestRole; for?: number }) => {
      await printLink(
        await daemon().call('session.share', {
          sessionId: await sessionIdOf(typed),
          role: options.role,
          seconds: options.for,
        }),
      );
      if (options.role !== 'viewer')
        output.note(
          "Whoever can prompt has the agent's reach on this computer, and your account pays.",
        );
    });
  program
    .command('join')
    .description('pair this command line with another computer, for use with --on')
    .argument('<link>')
    .requiredOption('--name <name>', 'what that computer calls this device, and what --on takes')
    .action(async (link: string, { name }: { name: string }) => {
      const { deviceId, computerName, sessionId } = await joinComputer(link, name);
      output.print(
        { deviceId, computerName, sessionId },
        `Paired with ${plain(computerName)}. Try \`reins --on ${name} ls\`.`,
      );
    });
  program
    .command('devices')
    .description('list paired devices and guests')
    .option('--links', 'list the links that are not used yet instead')
    .action(async (options: { links?: boolean }) => {
      const { devices, links } = await daemon().call('device.list', {});
      output.table(
        options.links ? links : devices,
        cellsOf,
        'None. Pair a device with `reins pair`.',
      );
    });
  program
    .command('revoke')
    .description('cut a device or guest off for good, or withdraw a link')
    .argument('<device>', 'its id or its name')
    .action(async (typed: string) => {
      const { devices, links } = await daemon().call('device.list', {});
      const [named, namesake] = devices.filter(({ name }) => name === typed);
      const { deviceId } =
        named && !namesake
          ? named
          : pick([...devices, ...links], (one) => one.deviceId, typed, 'device');
      output.print(await daemon().call('device.revoke', { deviceId }), 'Revoked.');
    });
}

function addSwitch(remote: Command): void {
  remote
    .command('status', { isDefault: true })
    .description('say whether it is on')
    .action(async () => printStatus(await daemon().call('remote.status', {})));
  remote
    .command('on')
    .description('switch it on; with no link, as it was before')
    .argument('[link]', "a relay's invite, or your account's recovery link")
    .option('--own <url>', 'run a relay here, which your tunnel serves at this address')
    .option(
      '--port <n>',
      'the port for the tunnel to point at (default: 7440)',
      wholeNumber(65_535),
    )
    .option('--unpair', 'change relay although that unpairs every device')
    .option('--app <url>', 'where phones load the app from')
    .action(
      async (
        link: string | undefined,
        { own, port, ...options }: { own?: string; port?: number; app?: string; unpair?: boolean },
      ) => {
        const status = await daemon().call('remote.on', {
          link,
          ...options,
          own: own === undefined ? undefined : { url: own, port },
        });
        printStatus(status);
        if (status.recoveryLink)
          output.note(
            `Keep this link away from this computer. It adds another to your account, should you lose this one:\n${status.recoveryLink}`,
          );
      },
    );
  remote
    .command('off')
    .description('switch it off; devices stay paired')
    .action(async () => printStatus(await daemon().call('remote.off', {})));
  remote
    .command('account')
    .description("print the relay's plan, and your computers there")
    .action(async () => {
      const account = await daemon().call('remote.account', {});
      const computers = account.computers.map(
        ({ computerId, isThis, lastSeen }) =>
          `${computerId}  ${isThis ? 'this computer' : `last seen ${new Date(lastSeen).toLocaleString()}`}`,
      );
      output.print(account, [plain(describeUsage(account.usage)), ...computers].join('\n'));
    });
  remote
    .command('invite')
    .description('print a link that adds another computer to your account')
    .action(async () => {
      const invited = await daemon().call('remote.invite', {});
      output.print(invited, invited.link);
    });
  // An id may start with a dash.
  remote
    .command('forget')
    .description('remove a lost computer from your account')
    .argument('<computer>')
    .allowUnknownOption()
    .action(async (computerId: string) => {
      output.print(await daemon().call('remote.forget', { computerId }), 'Removed.');
    });
}

function printStatus(status: RemoteStatus): void {
  const { state, relay, reason = '', ownPort } = status;
  output.print(
    status,
    state === 'off'
      ? 'Remote access is off.'
      : plain(`Remote access is ${state}, through ${relay}. ${reason}`).trim(),
  );
  if (ownPort && state !== 'off') output.note(`Point your tunnel at http://127.0.0.1:${ownPort}.`);
}

async function printLink(invitation: Invitation): Promise<void> {
  if (process.stderr.isTTY && !output.json)
    output.note((await import('qr')).encodeQR(invitation.link, 'ascii', { ecc: 'low' }));
  output.print(invitation, invitation.link);
  const { app } = await daemon().call('remote.status', {});
  const how = app
    ? `The app comes from ${app}, which is trusted with all that it shows.`
    : 'This relay serves no app: paste the link into Reins, or use `reins join`.';
  output.note(`It works once, until ${new Date(invitation.expires).toLocaleString()}. ${how}`);
}

function cellsOf({ deviceId, name, role, sessionId, connected, lastSeen }: RemoteDevice): string[] {
  const seen = lastSeen ? `last seen ${new Date(lastSeen).toLocaleString()}` : '';
  return [
    shortId(deviceId),
    name,
    sessionId ? `${role} of ${shortId(sessionId)}` : role,
    connected ? 'connected' : seen,
  ];
}

function seconds(typed: string): number {
  const [, count, unit = ''] = /^(\d+)([smhd])$/.exec(typed.trim()) ?? [];
  if (Number(count) > 0) return Number(count) * (UNIT_SECONDS[unit] ?? 0);
  throw new InvalidArgumentError('It must be a time such as 30m, 8h or 7d.');
}
