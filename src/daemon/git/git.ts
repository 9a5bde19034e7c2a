import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { decodeLosslessly, encodeLosslessly } from '../../platform/lossless-text.ts';
import { ReinsError } from '../../protocol/errors.ts';

export const MOST_OUTPUT_BYTES = 48 * 1024 * 1024;
const TIMEOUT_MS = 10 * 60_000;

/**
 * The person's own `git`, in one folder and one environment. Its input and output keep bytes that
 * are not UTF-8 (see `lossless-text.ts`). Its arguments cannot, so file names go in as input.
 */
export class Git {
  readonly cwd: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(cwd: string, env: NodeJS.ProcessEnv) {
    this.cwd = cwd;
    this.#env = { ...env, GIT_TERMINAL_PROMPT: '0' };
  }

  /** With these settings over all others. They ride in the environment, where any name is safe. */
  with(settings: Record<string, string>, env: NodeJS.ProcessEnv = {}): Git {
    const first = Number(this.#env.GIT_CONFIG_COUNT ?? 0);
    const pairs = Object.entries(settings).flatMap(
      ([key, value], index) =>
        [
          [`GIT_CONFIG_KEY_${first + index}`, key],
          [`GIT_CONFIG_VALUE_${first + index}`, value],
        ] as const,
    );
    return new Git(this.cwd, {
      ...this.#env,
      ...env,
      ...Object.fromEntries(pairs),
      GIT_CONFIG_COUNT: String(first + pairs.length / 2),
    });
  }

  /** The same git in another folder. */
  in(folder: string): Git {
    return new Git(folder, this.#env);
  }

  bytes(args: string[], input: string | Buffer = ''): Promise<Buffer> {
    const options = {
      cwd: this.cwd,
      env: this.#env,
      encoding: 'buffer',
      maxBuffer: MOST_OUTPUT_BYTES,
      timeout: TIMEOUT_MS,
      windowsHide: true,
    } as const;
    return new Promise((resolve, reject) => {
      const child = execFile('git', args, options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        if (error.code === 'ENOENT')
          return reject(
            new ReinsError(
              'not-found',
              existsSync(this.cwd)
                ? 'Git is not installed.'
                : `The folder ${this.cwd} does not exist.`,
            ),
          );
        if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
          return reject(new ReinsError('too-large', `git ${args[0]} gave too much output.`));
        const said =
          (String(stderr) || String(stdout.subarray(-4000))).trim().slice(-4000) || error.message;
        reject(new ReinsError('git', `git ${args[0]} failed: ${stripVTControlCharacters(said)}`));
      });
      child.stdin
        ?.on('error', () => undefined)
        .end(typeof input === 'string' ? encodeLosslessly(input) : input);
    });
  }

  async text(args: string[], input?: string): Promise<string> {
    return decodeLosslessly(await this.bytes(args, input)).replace(/\n$/, '');
  }

  /** For a command that is given `-z`. */
  async list(args: string[], input?: string): Promise<string[]> {
    return decodeLosslessly(await this.bytes(args, input))
      .split('\0')
      .slice(0, -1);
  }

  /** For a question that git answers with "no" by failing. */
  maybe(args: string[]): Promise<string | undefined> {
    return this.text(args).catch(() => undefined);
  }
}

export const nulEnded = (items: string[]): string => items.map((item) => `${item}\0`).join('');
