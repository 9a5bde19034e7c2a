import { spawn } from 'node:child_process';
import { windowsProgram } from './windows-programs.ts';

// 2147483649 is ES_CONTINUOUS | ES_SYSTEM_REQUIRED. In hex, PowerShell would read it as negative.
const POWERSHELL_SCRIPT = `
$power = Add-Type -Name Power -PassThru -MemberDefinition '
  [DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
$power::SetThreadExecutionState(2147483649)
[Console]::In.ReadToEnd()`;

/** Keeps the computer from idle sleep until the result is called or this process dies. */
export function stayAwake(): () => void {
  const [command, ...args] = inhibitor();
  const child = spawn(command, args, { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true });
  child.on('error', () => {
    // Servers and containers have no such program, and do not sleep either.
  });
  child.unref();
  return () => void child.stdin.destroy();
}

/** Each runs until its input closes, which the system sees to even if we are killed. */
function inhibitor(): [string, ...string[]] {
  switch (process.platform) {
    case 'darwin':
      return ['caffeinate', '-i', 'cat'];
    case 'win32':
      return [
        windowsProgram('WindowsPowerShell/v1.0/powershell.exe'),
        '-NoProfile',
        '-NonInteractive',
        '-Command',
        POWERSHELL_SCRIPT,
      ];
    default:
      return ['systemd-inhibit', '--what=idle', '--who=Reins', '--why=An agent is working', 'cat'];
  }
}
