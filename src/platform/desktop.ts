/**
 * An icon for Reins, and its start at login. Both are the person's own, so neither needs
 * privileges.
 */
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { APP_FOLDER } from './app-files.ts';
import { writeLauncher } from './launcher-script.ts';
import { windowsProgram } from './windows-programs.ts';

const ICON = join(APP_FOLDER, 'icon-512.png');

interface Desktop {
  /** All that `install` makes outside Reins's home. */
  paths: string[];
  install(this: void, reinsHome: string): void;
  unregister?(this: void): void;
}

export function installDesktop(reinsHome: string): string[] {
  const { paths, install } = desktop();
  for (const path of paths) {
    rmSync(path, { recursive: true, force: true });
    mkdirSync(dirname(path), { recursive: true });
  }
  install(reinsHome);
  return paths;
}

export function uninstallDesktop(): string[] {
  const { paths, unregister } = desktop();
  unregister?.();
  for (const path of paths) rmSync(path, { recursive: true, force: true });
  return paths;
}

function desktop(): Desktop {
  return process.platform === 'darwin'
    ? macOs()
    : process.platform === 'win32'
      ? windows()
      : linux();
}

function linux(): Desktop {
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
  const quoted = (path: string, special: RegExp): string =>
    `"${path.replaceAll(special, '\\$&').replaceAll('%', '%%')}"`;
  return {
    paths: [entry, unit, wanted],
    install(reinsHome) {
      // A desktop entry's value is unescaped once as a string, and once more as a command.
      const open = quoted(writeLauncher(reinsHome, 'open', []), /["`$\\]/g).replaceAll(
        '\\',
        '\\\\',
      );
      const serve = quoted(writeLauncher(reinsHome, 'serve', ['serve', '--quiet']), /["\\]/g);
      writeFileSync(
        entry,
        `[Desktop Entry]\nType=Application\nName=Reins\nExec=${open}\nIcon=${ICON}\nCategories=Development;\n`,
      );
      // A daemon that makes way for a newer one leaves that running, so nothing but itself is ended.
      writeFileSync(
        unit,
        `[Unit]\nDescription=Reins\n\n[Service]\nExecStart=${serve}\nKillMode=process\n\n[Install]\nWantedBy=default.target\n`,
      );
      symlinkSync(unit, wanted);
    },
  };
}

function macOs(): Desktop {
  const [app, agent] = [
    join(homedir(), 'Applications/Reins.app'),
    join(homedir(), 'Library/LaunchAgents/app.reins.daemon.plist'),
  ];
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
    paths: [app, agent],
    install(reinsHome) {
      for (const folder of ['MacOS', 'Resources'])
        mkdirSync(join(app, 'Contents', folder), { recursive: true });
      writeLauncher(reinsHome, 'reins', [], join(app, 'Contents/MacOS'));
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
          Program: writeLauncher(reinsHome, 'serve', ['serve', '--quiet']),
          RunAtLoad: true,
          AbandonProcessGroup: true,
        }),
      );
    },
  };
}

function windows(): Desktop {
  const shortcut = join(
    process.env.APPDATA ?? '',
    'Microsoft/Windows/Start Menu/Programs/Reins.lnk',
  );
  // Paths go in by the environment, where none needs quoting.
  const powershell = (script: string, paths: Record<string, string> = {}): void =>
    void execFileSync(
      windowsProgram('WindowsPowerShell/v1.0/powershell.exe'),
      ['-NoProfile', '-NonInteractive', '-Command', script],
      { env: { ...process.env, ...paths }, windowsHide: true },
    );
  return {
    paths: [shortcut],
    install(reinsHome) {
      const [png, icon] = [readFileSync(ICON), join(reinsHome, 'reins.ico')];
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
      // `status` starts the daemon in the background, so that no console stays open.
      powershell(script.join('; '), {
        SHORTCUT: shortcut,
        ICON: icon,
        OPEN: writeLauncher(reinsHome, 'open', []),
        START: writeLauncher(reinsHome, 'start', ['status']),
      });
    },
    unregister: () =>
      powershell(
        'Get-ScheduledTask | Where-Object TaskName -eq Reins | Unregister-ScheduledTask -Confirm:$false',
      ),
  };
}
