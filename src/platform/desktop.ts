/**
 * An icon for Reins, and its start at login. Both are the person's own, so neither needs
 * privileges.
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { APP_FOLDER } from './app-files.ts';
import { launcherPath, writeLauncher } from './launcher-script.ts';
import { windowsProgram } from './windows-programs.ts';

const ICON = join(APP_FOLDER, 'icon-512.png');
const SERVE = ['serve', '--quiet'];

interface Desktop {
  /** All that `install` makes. */
  paths: string[];
  install(this: void): void;
  unregister?(this: void): void;
}

export function installDesktop(reinsHome: string): string[] {
  const { paths, install } = desktop(reinsHome);
  for (const path of paths) {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(dirname(path), { recursive: true });
  }
  install();
  return paths;
}

export function uninstallDesktop(reinsHome: string): string[] {
  const { paths, unregister } = desktop(reinsHome);
  unregister?.();
  for (const path of paths) rmSync(path, { recursive: true, force: true });
  return paths;
}

function desktop(reinsHome: string): Desktop {
  if (process.platform === 'darwin') return macOs(reinsHome);
  return process.platform === 'win32' ? windows(reinsHome) : linux(reinsHome);
}

function linux(reinsHome: string): Desktop {
  const entry = join(
    process.env.XDG_DATA_HOME || join(homedir(), '.local/share'),
    'applications/reins.desktop',
  );
  const unit = join(
    process.env.XDG_CONFIG_HOME || join(homedir(), '.config'),
    'systemd/user/reins.service',
  );
  // What `systemctl enable` makes, without needing a running systemd.
  const wanted = join(dirname(unit), 'default.target.wants/reins.service');
  const [open, serve] = [launcherPath(reinsHome, 'open'), launcherPath(reinsHome, 'serve')];
  const quoted = (path: string, special: RegExp): string =>
    `"${path.replaceAll(special, '\\$&').replaceAll('%', '%%')}"`;
  const entryLines = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Reins',
    // The value is unescaped once as a string, and once more as a command.
    `Exec=${quoted(open, /["`$\\]/g).replaceAll('\\', '\\\\')}`,
    `Icon=${ICON}`,
    'Categories=Development;',
  ];
  const unitLines = [
    '[Unit]',
    'Description=Reins',
    '[Service]',
    `ExecStart=${quoted(serve, /["\\]/g)}`,
    // A daemon that makes way for a newer one leaves that running, so nothing but itself is ended.
    'KillMode=process',
    '[Install]',
    'WantedBy=default.target',
  ];
  return {
    paths: [entry, unit, wanted, open, serve],
    install() {
      writeLauncher(open, reinsHome, []);
      writeLauncher(serve, reinsHome, SERVE);
      writeFileSync(entry, `${entryLines.join('\n')}\n`);
      writeFileSync(unit, `${unitLines.join('\n')}\n`);
      symlinkSync(unit, wanted);
    },
  };
}

function macOs(reinsHome: string): Desktop {
  const app = join(homedir(), 'Applications/Reins.app');
  const agent = join(homedir(), 'Library/LaunchAgents/app.reins.daemon.plist');
  const serve = launcherPath(reinsHome, 'serve');
  const plist = (entries: Record<string, string | true>): string => {
    const value = (one: string | true): string =>
      one === true
        ? '<true/>'
        : `<string>${one.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`;
    const pairs = Object.entries(entries).map(([key, one]) => `<key>${key}</key>${value(one)}\n`);
    return `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>\n${pairs.join('')}</dict></plist>\n`;
  };
  const chunk = (type: string, data: Buffer): Buffer => {
    const whole = Buffer.concat([Buffer.from(type), Buffer.alloc(4), data]);
    whole.writeUInt32BE(whole.length, 4);
    return whole;
  };
  return {
    paths: [app, agent, serve],
    install() {
      for (const folder of ['MacOS', 'Resources'])
        mkdirSync(join(app, 'Contents', folder), { recursive: true });
      writeLauncher(join(app, 'Contents/MacOS/reins'), reinsHome, []);
      writeLauncher(serve, reinsHome, SERVE);
      writeFileSync(
        join(app, 'Contents/Resources/reins.icns'),
        chunk('icns', chunk('ic09', readFileSync(ICON))),
      );
      writeFileSync(
        join(app, 'Contents/Info.plist'),
        plist({
          CFBundleName: 'Reins',
          CFBundleIdentifier: 'app.reins',
          CFBundleExecutable: 'reins',
          CFBundleIconFile: 'reins',
          CFBundlePackageType: 'APPL',
        }),
      );
      writeFileSync(
        agent,
        plist({
          Label: 'app.reins.daemon',
          Program: serve,
          RunAtLoad: true,
          AbandonProcessGroup: true,
        }),
      );
    },
  };
}

function windows(reinsHome: string): Desktop {
  const shortcut = join(
    process.env.APPDATA ?? '',
    'Microsoft/Windows/Start Menu/Programs/Reins.lnk',
  );
  const icon = join(reinsHome, 'reins.ico');
  const [open, start] = [launcherPath(reinsHome, 'open'), launcherPath(reinsHome, 'start')];
  // Paths go in by the environment, where none needs quoting.
  const powershell = (script: string, paths: Record<string, string> = {}): void =>
    void execFileSync(
      windowsProgram('WindowsPowerShell/v1.0/powershell.exe'),
      ['-NoProfile', '-NonInteractive', '-Command', script],
      { env: { ...process.env, ...paths }, windowsHide: true },
    );
  return {
    paths: [shortcut, icon, open, start],
    install() {
      writeLauncher(open, reinsHome, []);
      // `status` starts the daemon in the background, so that no console stays open.
      writeLauncher(start, reinsHome, ['status']);
      const png = readFileSync(ICON);
      const header = Buffer.from('00000100010000000000010020000000000016000000', 'hex');
      header.writeUInt32LE(png.length, 14);
      writeFileSync(icon, Buffer.concat([header, png]));
      const script = [
        "$ErrorActionPreference = 'Stop'",
        '$s = (New-Object -ComObject WScript.Shell).CreateShortcut($env:SHORTCUT)',
        '$s.TargetPath = $env:OPEN; $s.IconLocation = $env:ICON; $s.WindowStyle = 7; $s.Save()',
        '$when = New-ScheduledTaskTrigger -AtLogOn -User $env:USERNAME',
        '$how = New-ScheduledTaskSettingsSet -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries -ExecutionTimeLimit 0',
        'Register-ScheduledTask -Force -TaskName Reins -Trigger $when -Settings $how -Action (New-ScheduledTaskAction -Execute $env:START)',
      ];
      powershell(script.join('; '), { SHORTCUT: shortcut, ICON: icon, OPEN: open, START: start });
    },
    unregister: () =>
      powershell(
        'Get-ScheduledTask | Where-Object TaskName -eq Reins | Unregister-ScheduledTask -Confirm:$false',
      ),
  };
}
