import { hash } from 'node:crypto';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { Connection } from '../../client/connection.ts';
import { reinsHome } from '../../daemon/home.ts';
import { readJson } from '../../engines/files.ts';
import type { Params } from '../../protocol/methods.ts';
import { prepareHome, reach } from '../connect.ts';
import { output } from '../output.ts';

export function addBrowserCommands(program: Command): void {
  const browser = program
    .command('browser')
    .description("let agents use your Chrome, where a project's settings allow it");
  browser
    .command('install')
    .description("install the extension's native messaging host")
    .option('--profile <folder>', 'for a browser that runs with this --user-data-dir')
    .action(async ({ profile }: { profile?: string }) => {
      const { installNativeHost } = await import('../../platform/native-host.ts');
      const extension = join(import.meta.dirname, 'extension');
      prepareHome(reinsHome());
      const manifests = installNativeHost(
        reinsHome(),
        extensionIdOf(extension),
        profile && resolve(profile),
      );
      output.print(
        { extension, manifests },
        `Now open chrome://extensions, turn on Developer mode, choose "Load unpacked", and pick\n${extension}`,
      );
    });
  browser.command('host', { hidden: true }).action(host);
}

/** Chrome makes it from the key's digest, with the letters a to p for digits. */
function extensionIdOf(folder: string): string {
  const digest = hash(
    'sha256',
    Buffer.from(readJson<{ key: string }>(join(folder, 'manifest.json'))?.key ?? '', 'base64'),
  );
  return digest
    .slice(0, 32)
    .replaceAll(/./g, (digit) => String.fromCharCode(97 + Number.parseInt(digit, 16)));
}

/** Passes messages between Chrome, each after its length, and the daemon. It starts no daemon. */
async function host(): Promise<void> {
  const daemon = new Connection(async (on) => {
    const link = await reach(reinsHome(), on);
    if (!link) throw new Error('Reins is not running.');
    return link;
  });
  daemon.onOnline(() => daemon.tell('browser.attach', {}));
  daemon.onEvent(({ method, params }) => {
    if (method !== 'browser.command') return;
    const body = Buffer.from(JSON.stringify(params));
    process.stdout.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
  });

  let unread = Buffer.alloc(0);
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
      const end = 4 + unread.readUInt32LE();
      daemon.tell(
        'browser.reply',
        JSON.parse(unread.toString('utf8', 4, end)) as Params<'browser.reply'>,
      );
      unread = unread.subarray(end);
    }
  }
  daemon.close();
}
