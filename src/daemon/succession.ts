import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { logFailure } from '../platform/log.ts';
import { withoutMark } from '../platform/processes.ts';

const LOOK_MS = 500;

/** Hands over to a newer Reins, once nothing would be cut short. */
export class Succession {
  readonly #isIdle: () => boolean;
  readonly #quit: () => void;
  #timer: NodeJS.Timeout | undefined;
  #command: [string, ...string[]] | undefined;

  constructor(isIdle: () => boolean, quit: () => void) {
    this.#isIdle = isIdle;
    this.#quit = quit;
  }

  get isUnderWay(): boolean {
    return this.#command !== undefined;
  }

  /** Says whether that is now. */
  ask(command: [string, ...string[]]): boolean {
    const look = (): boolean => {
      if (!this.#isIdle()) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(look, LOOK_MS).unref();
        return false;
      }
      this.#command = command;
      this.#quit();
      return true;
    };
    return look();
  }

  /** Call once the home's lock is free. */
  startSuccessor(): void {
    if (!this.#command) return;
    const [program, ...args] = this.#command;
    spawn(program, args, {
      cwd: homedir(),
      env: withoutMark(process.env),
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    })
      .on('error', logFailure('The newer Reins could not be started'))
      .unref();
  }
}
