import { existsSync } from 'node:fs';
import { flushCompileCache } from 'node:module';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { until } from '../../client/store.ts';
import { readAddress, reinsHome } from '../../daemon/home.ts';
import { asReinsError, ReinsError } from '../../protocol/errors.ts';
import type { Method } from '../../protocol/methods.ts';
import { moveComputerKeys } from '../computers.ts';
import { daemon, prepareHome, reach, runningDaemon, target, type StartReport } from '../connect.ts';
import { wholeNumber } from '../ids.ts';
import { output } from '../output.ts';
import { textOf } from '../text.ts';
import { noSuchCommand } from '../usage.ts';

export function addDaemonCommands(program: Command): void {
  program
    .argument('[folder]', 'open the app window, ready for a new session in this folder')
    .action(openApp);

  program.commandsGroup('The daemon:');

  program
    .command('serve')
    .description('run the daemon in the foreground, and print an address that signs a browser in')
    .option('--port <n>', 'use this port from now on; 0 picks a new one', wholeNumber(65_535))
    .option('--quiet', 'print no address, as where the output goes to a log')
    .action(({ port, quiet }: { port?: number; quiet?: boolean }) => serve(port, quiet));
  program
    .command('install')
    .description('give Reins an icon, and start it at login')
    .action(async () => {
      prepareHome(reinsHome());
      const paths = (await import('../../platform/desktop.ts')).installDesktop(reinsHome());
      output.print(
        { paths },
        'Reins has an icon, and starts when you log in. If you move Reins or Node, run this again.',
      );
    });
  program
    .command('uninstall')
    .description('remove the icon and the start at login; your data stays')
    .action(async () => {
      const paths = (await import('../../platform/desktop.ts')).uninstallDesktop(reinsHome());
      output.print(
        { paths },
        `Reins has no icon now, and does not start at login. Your data is still in ${reinsHome()}.`,
      );
    });

  program
    .command('status')
    .description("print the daemon's process id and port")
    .action(async () => {
      const status = await daemon().call('daemon.status', {});
      output.print(
        status,
        `Reins ${status.version} is running: pid ${status.pid}, port ${status.port}.`,
      );
    });

  program.command('quit').description('end every run, then the daemon').action(quit);

  program
    .command('call')
    .description('call any method of the protocol, and print its result')
    .argument('<method>', 'such as session.list; docs/protocol.md lists them')
    .argument('[json]', 'its parameters, or - to read them from standard input', '{}')
    .action(async (method: Method, json: string) => {
      const params = parseParams(await textOf(json));
      const result = await daemon().call(method, params);
      output.print(result, JSON.stringify(result, null, 2));
    });
}

async function openApp(folder?: string): Promise<void> {
  if (folder !== undefined && !existsSync(folder)) throw noSuchCommand(folder);
  const { openAppWindow } = await import('../../platform/app-window.ts');
  const link = () => daemon().call('daemon.link', { cwd: folder && resolve(folder) });
  const opened = await openAppWindow((await link()).url, join(reinsHome(), 'window'));
  const { url } = await link();
  const lead = opened
    ? 'Reins is open. For another browser'
    : 'No window could be opened. In a browser';
  output.print({ url, opened }, `${lead}, go to ${url}`);
}

async function serve(port: number | undefined, quiet = false): Promise<never> {
  const report = (message: StartReport): Promise<unknown> =>
    new Promise((sent) => (process.send ? process.send(message, sent) : sent(undefined)));
  const home = reinsHome();
  prepareHome(home);
  const { startDaemon } = await import('../../daemon/daemon.ts');
  const started = await startDaemon(home, {
    askedPort: port,
    hostRelay: async (relayPort) =>
      (await import('../../relay/own-relay.ts')).startOwnRelay(home, relayPort),
  }).catch(async (error: unknown) => {
    const { code, message } = asReinsError(error);
    await report({ error: { code, message } });
    if (!process.send) output.fail(error);
    // Its port or its timers would keep it alive, holding the home's lock and answering nobody.
    process.exit(1);
  });
  await report({ started: started !== undefined });
  if (!started) {
    const running = `Reins is already running for ${home} (pid ${readAddress(home)?.pid})`;
    throw new ReinsError(
      'conflict',
      `${running}. Open it with \`reins\`, or end it with \`reins quit\`.`,
    );
  }
  moveComputerKeys(home);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => started.quit());
  // Node would save what it has compiled only at a clean exit, which a daemon seldom has.
  setTimeout(flushCompileCache, 1000);
  // In the background, this would put a ticket into the log.
  if (!process.send && !quiet) {
    const url = started.link();
    output.print({ url, pid: process.pid }, `Reins is at ${url}`);
  }
  await started.ended;
  process.exit();
}

async function quit(): Promise<void> {
  if (target.on !== undefined)
    throw new ReinsError('forbidden', 'Reins can be quit only on its own computer.');
  const pid = await quitDaemon();
  output.print({ pid }, pid === null ? 'Reins is not running.' : 'Reins has quit.');
}

/** Gives the process id that the daemon had, if one was running. */
export async function quitDaemon(): Promise<number | null> {
  const link = await reach(reinsHome(), { frame: () => undefined, closed: () => undefined });
  if (!link) return null;
  link.close();
  const running = runningDaemon(reinsHome());
  const { pid } = await running.call('daemon.quit', {});
  // The connection ends with the process.
  await until(running.status, ({ state }) => state !== 'online');
  running.close();
  return pid;
}

function parseParams(json: string): never {
  try {
    return JSON.parse(json) as never;
  } catch (error) {
    throw new ReinsError(
      'invalid-params',
      `The parameters are not JSON: ${asReinsError(error).message}`,
    );
  }
}
