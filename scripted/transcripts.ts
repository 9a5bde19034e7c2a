/** Writes transcripts of any length as the engines' terminals would, for tests and benchmarks. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface TranscriptOptions {
  engine: string;
  env: { CODEX_HOME: string; CLAUDE_CONFIG_DIR: string };
  cwd: string;
  seed?: number;
}

export type Said =
  | { kind: 'user' | 'reasoning' | 'assistant'; text: string }
  | { kind: 'command'; command: string; output: string }
  | { kind: 'edit'; path: string; before: string; after: string };

const WORDS =
  `the a when then after before session cache request handler queue worker index cursor page
  retry error value token stream buffer client server test build module returns reads writes keeps drops
  checks stale empty pending final lock schema route render parse merge timeout socket`.split(
    /\s+/,
  );

export class Transcript {
  readonly id = randomUUID();
  readonly path: string;
  readonly #cwd: string;
  readonly #linesOf: (said: Said) => object[];
  #seed: number;
  /** Of Claude's last line, or of Codex's present turn. Setting it makes a branch. */
  last: string | null = null;
  #count = 0;

  constructor({ engine, env, cwd, seed = 1 }: TranscriptOptions) {
    const isCodex = engine === 'codex';
    this.#cwd = cwd;
    this.#seed = seed;
    this.#linesOf = (said) => (isCodex ? this.#codex(said) : this.#claude(said));
    this.path = isCodex
      ? join(env.CODEX_HOME, 'sessions/2026/12/01', `rollout-2026-12-01T09-00-00-${this.id}.jsonl`)
      : join(
          env.CLAUDE_CONFIG_DIR,
          'projects',
          cwd.replaceAll(/[^a-z\d]/gi, '-'),
          `${this.id}.jsonl`,
        );
    mkdirSync(dirname(this.path), { recursive: true });
  }

  /** An `assistant` row ends its turn. */
  add(...rows: Said[]): this {
    const lines = rows.flatMap((said) => this.#linesOf(said));
    appendFileSync(this.path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    return this;
  }

  turn(prompt: string, answer: string): this {
    return this.add({ kind: 'user', text: prompt }, { kind: 'assistant', text: answer });
  }

  /** Adds this many rows of made-up work, ten to a turn. Turn n is asked for as `Task n:`. */
  fill(rows: number): this {
    for (let turn = 1; turn <= rows / 10; turn++) {
      const steps = [0, 1].flatMap((): Said[] => [
        { kind: 'reasoning', text: this.#prose(4) },
        {
          kind: 'command',
          command: `npm test -- ${this.#word()}`,
          output: this.#lines(20, () => this.#prose(1)),
        },
        { kind: 'command', command: `cat src/${this.#word()}.ts`, output: this.#code(40) },
        {
          kind: 'edit',
          path: join(this.#cwd, `src/${this.#word()}.ts`),
          before: this.#code(3),
          after: this.#code(5),
        },
      ]);
      const answer = `## ${this.#word()}\n\n${this.#prose(4)}\n\n\`\`\`ts\n${this.#code(6)}\n\`\`\``;
      this.add({ kind: 'user', text: `Task ${turn}: ${this.#prose(2)}` }, ...steps, {
        kind: 'assistant',
        text: answer,
      });
    }
    return this;
  }

  #claude(said: Said): object[] {
    const id = `${this.id.slice(0, 8)}${++this.#count}`;
    const line = (type: string, message: object, extra?: object): object => {
      const [parentUuid, uuid] = [this.last, (this.last = randomUUID())];
      const about = {
        cwd: this.#cwd,
        sessionId: this.id,
        version: '2.1.358',
        timestamp: new Date(),
      };
      return {
        parentUuid,
        isSidechain: false,
        type,
        message: { role: type, ...message },
        uuid,
        ...extra,
        ...about,
      };
    };
    const reply = (block: object, stop = 'tool_use'): object =>
      line(
        'assistant',
        {
          id: `msg_${id}`,
          type: 'message',
          model: 'claude-opus-5-6',
          content: [block],
          stop_reason: stop,
          usage: { input_tokens: 400, output_tokens: 200 },
        },
        { apiBlockIndex: 0 },
      );
    const call = (
      name: string,
      input: object,
      content: string,
      toolUseResult: object,
    ): object[] => [
      reply({ type: 'tool_use', id: `toolu_${id}`, name, input }),
      line(
        'user',
        { content: [{ type: 'tool_result', tool_use_id: `toolu_${id}`, content }] },
        { toolUseResult },
      ),
    ];
    switch (said.kind) {
      case 'user':
        return [line('user', { content: said.text })];
      case 'reasoning':
        return [reply({ type: 'thinking', thinking: said.text, signature: 'scripted' })];
      case 'assistant':
        return [reply({ type: 'text', text: said.text }, 'end_turn')];
      case 'command':
        return call('Bash', { command: said.command }, said.output, {
          stdout: said.output,
          stderr: '',
          interrupted: false,
        });
      case 'edit':
        return call(
          'Edit',
          { file_path: said.path, old_string: said.before, new_string: said.after },
          'The file has been updated.',
          { filePath: said.path },
        );
    }
  }

  #codex(said: Said): object[] {
    const isFirst = this.#count === 0;
    const id = `item_${this.#count}`;
    const turn = { turn_id: (this.last = said.kind === 'user' ? randomUUID() : this.last) };
    const inTurn = { internal_chat_message_metadata_passthrough: turn };
    const line = (type: string, payload: object): object => ({
      timestamp: new Date(),
      ordinal: this.#count++,
      type,
      payload,
    });
    const item = (fields: object): object =>
      line('event_msg', {
        type: 'item_completed',
        thread_id: this.id,
        ...turn,
        item: { id, ...fields },
      });
    const message = (role: string, type: string, text: string): object =>
      line('response_item', { type: 'message', role, content: [{ type, text }] });
    const call = (name: string, input: object, output: string, fields: object): object[] => [
      line('response_item', {
        type: 'function_call',
        name,
        arguments: JSON.stringify(input),
        call_id: id,
        ...inTurn,
      }),
      item({ status: 'completed', ...fields }),
      line('response_item', { type: 'function_call_output', call_id: id, output, ...inTurn }),
    ];
    switch (said.kind) {
      case 'user': {
        const meta = {
          id: this.id,
          timestamp: new Date(),
          cwd: this.#cwd,
          originator: 'codex_cli_rs',
          cli_version: '0.177.4',
          source: 'cli',
          history_mode: 'paginated',
        };
        return [
          ...(isFirst ? [line('session_meta', meta)] : []),
          line('event_msg', { type: 'task_started', ...turn }),
          message('user', 'input_text', said.text),
          item({ type: 'UserMessage', content: [{ type: 'text', text: said.text }] }),
        ];
      }
      case 'reasoning':
        return [item({ type: 'Reasoning', summary_text: [said.text], raw_content: [] })];
      case 'assistant':
        return [
          item({ type: 'AgentMessage', content: [{ type: 'Text', text: said.text }] }),
          message('assistant', 'output_text', said.text),
          line('event_msg', { type: 'task_complete', ...turn }),
        ];
      case 'command':
        return call('exec_command', { cmd: said.command }, said.output, {
          type: 'CommandExecution',
          command: ['/bin/bash', '-lc', said.command],
          cwd: this.#cwd,
          aggregated_output: said.output,
          exit_code: 0,
        });
      case 'edit': {
        const diff = `@@ -1,3 +1,5 @@\n${said.before.replaceAll(/^/gm, '-')}\n${said.after.replaceAll(/^/gm, '+')}\n`;
        return call('apply_patch', { input: diff }, 'Success.', {
          type: 'FileChange',
          changes: { [said.path]: { type: 'update', unified_diff: diff } },
        });
      }
    }
  }

  #random(): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return this.#seed / 2_147_483_647;
  }

  #word(): string {
    return WORDS[Math.floor(this.#random() * WORDS.length)] ?? '';
  }

  #prose(sentences: number): string {
    return this.#lines(
      sentences,
      () => `${Array.from({ length: 10 }, () => this.#word()).join(' ')}.`,
      ' ',
    );
  }

  #code(lines: number): string {
    return this.#lines(
      lines,
      () =>
        `const ${this.#word()}${this.#random().toString(36).slice(2, 6)} = await ${this.#word()}.${this.#word()}();`,
    );
  }

  #lines(count: number, line: () => string, separator = '\n'): string {
    return Array.from({ length: count }, line).join(separator);
  }
}
