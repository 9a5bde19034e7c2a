import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { IPty } from '@lydell/node-pty';
import { Store, until } from '../../client/store.ts';
import { within } from '../../engines/deadline.ts';
import { MARK } from '../../platform/process-table.ts';
import { shellCommand } from '../../platform/shell.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { Params, Result } from '../../protocol/methods.ts';
import { terminalMark } from './folder-programs.ts';
import { isInProject } from './paths.ts';

const KEPT_CHARACTERS = 200_000;
const WAIT_MS = 10_000;

interface Terminal {
  terminalId: string;
  pty: IPty;
  shell: string;
  /** The last of its output, and the offset at which that ends. */
  output: Store<Result<'terminal.read'>>;
}

/** One shell for each project. Clients pull its output, so none can be flooded. */
export class Terminals {
  readonly #byFolder = new Map<string, Terminal>();
  readonly #owner: string;

  constructor(owner: string) {
    this.#owner = owner;
  }

  async open(
    cwd: string,
    env: NodeJS.ProcessEnv,
    { columns, rows }: Params<'terminal.open'>,
  ): Promise<string> {
    const { spawn } = await import('@lydell/node-pty').catch((error: unknown) => {
      throw new ReinsError(
        'not-found',
        `The terminal needs Reins's optional packages: ${messageOf(error)}`,
      );
    });
    const running = this.#byFolder.get(cwd);
    if (running && !running.output.get().exited) {
      running.pty.resize(columns, rows);
      return running.terminalId;
    }
    const pty = spawn(...shellCommand(env), {
      cwd,
      env: { ...env, [MARK]: terminalMark(this.#owner, cwd) },
      name: 'xterm-256color',
      cols: columns,
      rows,
    });
    const output = new Store({ text: '', end: 0, exited: false });
    pty.onData((data) => {
      const { text, end } = output.get();
      const kept = text.length > 2 * KEPT_CHARACTERS ? text.slice(-KEPT_CHARACTERS) : text;
      output.set({ text: kept + data, end: end + data.length, exited: false });
    });
    pty.onExit(() => output.set({ ...output.get(), exited: true }));
    const terminalId = randomUUID();
    this.#byFolder.set(cwd, { terminalId, pty, output, shell: basename(shellCommand(env)[0]) });
    return terminalId;
  }

  async read({ terminalId, offset }: Params<'terminal.read'>): Promise<Result<'terminal.read'>> {
    const { output } = this.#find(terminalId);
    await within(
      WAIT_MS,
      until(output, ({ end, exited }) => end > offset || exited),
    );
    const { text, end, exited } = output.get();
    return { text: end > offset ? text.slice(offset - end) : '', end, exited };
  }

  write({ terminalId, text }: Params<'terminal.write'>): void {
    this.#find(terminalId).pty.write(text);
  }

  /** Whether a program is running in any of them. Windows does not say. */
  get isBusy(): boolean {
    return this.#byFolder
      .values()
      .some(
        ({ pty, output, shell }) =>
          !output.get().exited && process.platform !== 'win32' && basename(pty.process) !== shell,
      );
  }

  close(): void {
    for (const { pty, output } of this.#byFolder.values()) if (!output.get().exited) pty.kill();
  }

  /** The process ids of the shells that were opened in a folder or below it. */
  shellsIn(folder: string): number[] {
    return this.#openIn(folder).map(({ pty }) => pty.pid);
  }

  closeIn(folder: string): void {
    for (const { pty } of this.#openIn(folder)) pty.kill();
  }

  #openIn(folder: string): Terminal[] {
    return [...this.#byFolder]
      .filter(([cwd, { output }]) => isInProject(folder, cwd) && !output.get().exited)
      .map(([, terminal]) => terminal);
  }

  #find(terminalId: string): Terminal {
    const found = this.#byFolder.values().find((terminal) => terminal.terminalId === terminalId);
    if (found) return found;
    throw new ReinsError('not-found', 'That terminal has ended.');
  }
}
