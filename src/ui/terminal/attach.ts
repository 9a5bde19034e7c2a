import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { MOD } from '../keys.ts';
import { connection } from '../state/daemon.ts';

export interface Attached {
  terminal: Terminal;
  /** Resolves when the shell has exited. */
  ended: Promise<void>;
  detach(): void;
}

/** Shows the project's shell in an element. `beforeSending` may change what is typed. */
export function attach(
  element: HTMLElement,
  sessionId: string,
  beforeSending: (typed: string) => string,
): Attached {
  const { fontFamily } = getComputedStyle(element);
  const terminal = new Terminal({
    fontFamily,
    fontSize: 12.5,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    theme: { background: '#121214', foreground: '#e8e8ea' },
  });
  const fit = new FitAddon();
  let [isAttached, isReplaying] = [true, true];
  terminal.loadAddon(fit);
  terminal.open(element);
  terminal.attachCustomKeyEventHandler(
    (event) => !(event.key === 'j' && (MOD === '⌘' ? event.metaKey : event.ctrlKey)),
  );
  fit.fit();
  terminal.focus();

  const size = () => ({ sessionId, columns: terminal.cols, rows: terminal.rows });
  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(element);
  terminal.onResize(() => connection.tell('terminal.open', size()));

  async function follow(): Promise<void> {
    const { terminalId } = await connection.call('terminal.open', size());
    terminal.onData((typed) => {
      // Old output holds questions to the terminal, whose answers would be typed into the shell.
      if (isReplaying && typed.startsWith('\x1b')) return;
      // Keys pressed offline are dropped: they must not run later, unseen.
      connection.tell('terminal.write', { terminalId, text: beforeSending(typed) });
    });
    for (let offset = 0; ; isReplaying = false) {
      const { text, end, exited } = await connection.call('terminal.read', { terminalId, offset });
      if (!isAttached) return;
      await new Promise<void>((resolve) => terminal.write(text, resolve));
      if (exited) return;
      offset = end;
    }
  }

  return {
    terminal,
    ended: follow(),
    detach() {
      isAttached = false;
      sizes.disconnect();
      terminal.dispose();
    },
  };
}
