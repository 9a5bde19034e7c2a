import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { withoutMark } from './processes.ts';
import { isRoot } from './user.ts';
import { windowsProgram } from './windows-programs.ts';

/** A browser that cannot open a window exits at once; one that can gives no sign of it. */
const EARLY_FAILURE_MS = 1000;

/** The path of an installed Chrome, Edge or Chromium. */
export function findChromium(): string | undefined {
  const { folders, programs } = usualPlaces();
  return folders
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => programs.map((program) => join(folder, program)))
    .find((path) => existsSync(path));
}

function usualPlaces(): { folders: string[]; programs: string[] } {
  switch (process.platform) {
    case 'darwin':
      return {
        folders: ['/Applications', join(homedir(), 'Applications')],
        programs: ['Google Chrome', 'Microsoft Edge', 'Chromium'].map(
          (name) => `${name}.app/Contents/MacOS/${name}`,
        ),
      };
    case 'win32':
      return {
        folders: ['LOCALAPPDATA', 'ProgramFiles', 'ProgramFiles(x86)'].map(
          (name) => process.env[name] ?? '',
        ),
        programs: [
          'Google/Chrome/Application/chrome.exe',
          'Microsoft/Edge/Application/msedge.exe',
          'Chromium/Application/chrome.exe',
        ],
      };
    default:
      return {
        folders: process.env.PATH?.split(delimiter) ?? [],
        programs: [
          'google-chrome',
          'google-chrome-stable',
          'chromium',
          'chromium-browser',
          'microsoft-edge',
          'microsoft-edge-stable',
        ],
      };
  }
}

/** Opens a window without browser controls, or else the default browser. False if neither opens. */
export async function openAppWindow(url: string, profileFolder: string): Promise<boolean> {
  if (!hasDisplay()) return false;
  const chromium = findChromium();
  if (chromium && (await launch(chromium, appModeFlags(url, profileFolder)))) return true;
  return openDefaultBrowser(url);
}

function hasDisplay(): boolean {
  if (process.platform === 'darwin' || process.platform === 'win32') return true;
  return Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

function appModeFlags(url: string, profileFolder: string): string[] {
  return [
    `--app=${url}`,
    `--user-data-dir=${profileFolder}`,
    '--no-first-run',
    '--no-default-browser-check',
    // This profile shows one local page, so the browser has no reason to call its maker.
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    // Chromium refuses to start as root with its sandbox on; --test-type hides the banner about it.
    ...(isRoot() ? ['--no-sandbox', '--test-type'] : []),
  ];
}

function openDefaultBrowser(url: string): Promise<boolean> {
  switch (process.platform) {
    case 'darwin':
      return launch('open', [url]);
    case 'win32':
      // Not `start`, which needs a shell and would split the address at each `&`.
      return launch(windowsProgram('rundll32.exe'), ['url.dll,FileProtocolHandler', url]);
    default:
      return launch('xdg-open', [url]);
  }
}

function launch(command: string, args: string[]): Promise<boolean> {
  const env = withoutMark(process.env);
  const child = spawn(command, args, { env, detached: true, stdio: 'ignore' });
  child.unref();
  const { promise: opened, resolve } = Promise.withResolvers<boolean>();
  const timer = setTimeout(() => resolve(true), EARLY_FAILURE_MS);
  child.on('error', () => resolve(false));
  // A browser that is running already takes the window over, and the new process exits with 0.
  child.on('exit', (code) => resolve(code === 0));
  return opened.finally(() => clearTimeout(timer));
}
