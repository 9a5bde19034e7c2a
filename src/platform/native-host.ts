import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { NATIVE_HOST } from '../protocol/tools.ts';
import { launcherPath, writeLauncher } from './launcher-script.ts';
import { windowsProgram } from './windows-programs.ts';

/** Each browser's own name for itself, on Linux and elsewhere. Chrome comes first. */
const BROWSERS = [
  ['google-chrome', 'Google/Chrome'],
  ['chromium', 'Chromium'],
  ['microsoft-edge', process.platform === 'win32' ? 'Microsoft/Edge' : 'Microsoft Edge'],
  ['BraveSoftware/Brave-Browser', 'BraveSoftware/Brave-Browser'],
] as const;

/** Lets one extension start `reins browser host`. Gives the manifests written. */
export function installNativeHost(
  reinsHome: string,
  extensionId: string,
  profile?: string,
): string[] {
  const path = launcherPath(reinsHome, 'browser-host');
  writeLauncher(path, reinsHome, ['browser', 'host']);
  const manifest = JSON.stringify({
    name: NATIVE_HOST,
    description: 'Reins',
    path,
    type: 'stdio',
    allowed_origins: [`chrome-extension://${extensionId}/`],
  });
  const write = (folder: string): string => {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${NATIVE_HOST}.json`), manifest);
    return join(folder, `${NATIVE_HOST}.json`);
  };

  if (process.platform === 'win32') {
    const file = write(reinsHome);
    for (const [, name] of BROWSERS) {
      const key = [
        'HKCU',
        'Software',
        ...name.split('/'),
        'NativeMessagingHosts',
        NATIVE_HOST,
      ].join('\\');
      execFileSync(windowsProgram('reg.exe'), ['add', key, '/ve', '/d', file, '/f'], {
        windowsHide: true,
      });
    }
    return [file];
  }
  const folders = BROWSERS.map(([linux, mac]) =>
    process.platform === 'darwin'
      ? join(homedir(), 'Library/Application Support', mac)
      : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), linux),
  );
  const chosen = profile
    ? [profile]
    : folders.filter((folder, index) => index === 0 || existsSync(folder));
  return chosen.map((folder) => write(join(folder, 'NativeMessagingHosts')));
}
