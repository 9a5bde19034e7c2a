import { setTimeout as sleep } from 'node:timers/promises';
import type { SDKAssistantMessage } from '@anthropic-ai/claude-agent-sdk/core';
import type { Problem } from '../../protocol/sessions.ts';
import { slashCommand } from '../../protocol/slash-commands.ts';
import type { Outgoing, Phase, RunEvent, RunListener } from '../engine.ts';
import { textOf } from '../facts.ts';
import type { EngineMessage } from './host-messages.ts';
import type { Block } from './records.ts';

/** Claude announces that a task has ended a moment before the turn that it starts about it. */
const FOLLOW_UP_MS = 1000;

const BATCHED_WRITE_MS = 250;
const PROOF = { everyMs: 10, tries: 300 };

const PROBLEMS: Record<string, Problem['code']> = {
  authentication_failed: 'signed-out',
  oauth_org_not_allowed: 'signed-out',
  cloud_credential_error: 'signed-out',
  billing_error: 'usage-limit',
  rate_limit: 'usage-limit',
};

interface Sent {
  isCommand: boolean;
  /** It opens a turn. A message that joined that turn too early would be merged with it. */
  opens: boolean;
  started: boolean;
}

/** Where Claude is with its turns and with the messages it was sent. */
export class Turns {
  inTurn = false;
  readonly #listener: RunListener;
  /** The messages that Claude has not finished with. */
  readonly #sent = new Map<string, Sent>();
  #idle = true;
  #unread = false;
  #followUp: NodeJS.Timeout | undefined;

  constructor(listener: RunListener) {
    this.#listener = listener;
  }

  /** `result` ends a turn, not the run, and `idle` takes no notice of background commands. */
  phase(hasTasks: boolean): Phase {
    if (this.#sent.values().some(({ opens }) => opens)) return 'busy';
    if (this.inTurn) return 'turn';
    if (this.#sent.size > 0) return 'busy';
    if (hasTasks) return 'background';
    return this.#idle && !this.#followUp ? 'quiet' : 'busy';
  }

  sent({ operationId, text }: Outgoing): void {
    const isCommand = slashCommand(text) !== undefined;
    // Claude keeps whatever starts with a slash, even a path, for a turn of its own.
    const opens = !this.inTurn || text.trimStart().startsWith('/');
    this.#sent.set(operationId, { isCommand, opens, started: false });
  }

  /** Call before the message's rows are reported, so that a proof comes before the answer. */
  follow(message: EngineMessage): void {
    switch (message.type) {
      case 'command_lifecycle':
        return this.#advance(message.command_uuid, message.state);
      case 'stream_event':
        if (message.event.type === 'message_start') this.#readProof();
        return;
      case 'assistant':
        return this.#reply(message);
      case 'result':
        this.inTurn = false;
        return this.#emit({ type: 'recorded' });
      case 'system':
        return this.#news(message);
      default:
        return;
    }
  }

  /**
   * A message that joins a turn reaches the model before it reaches the disk. If a tool ran for it
   * in between, a crash would make it look unsent, and it would run twice.
   */
  async untilProved(): Promise<void> {
    const isUnproved = (): boolean =>
      this.#sent.entries().some(([id, { started }]) => started && !this.#listener.isProved(id));
    for (let tries = 0; tries < PROOF.tries && isUnproved(); tries++) {
      await sleep(PROOF.everyMs);
      this.#emit({ type: 'recorded' });
    }
  }

  close(): void {
    clearTimeout(this.#followUp);
  }

  #emit(event: RunEvent): void {
    this.#listener.emit(event);
  }

  #news(message: Extract<EngineMessage, { type: 'system' }>): void {
    switch (message.subtype) {
      case 'init':
        this.inTurn = true;
        return this.#readProof();
      case 'session_state_changed':
        this.#idle = message.state === 'idle';
        if (!this.#idle) this.#stopExpecting();
        return;
      case 'task_notification':
        if (!this.#idle) return;
        this.#stopExpecting();
        this.#followUp = setTimeout(() => {
          this.#stopExpecting();
          this.#emit({ type: 'changed' });
        }, FOLLOW_UP_MS);
        return;
      case 'status':
        if (message.status === 'compacting') this.#proveCommands();
        return;
      case 'informational':
        if (!message.prevent_continuation) return;
        // The daemon takes no notice for a message that has its proof.
        this.#emit({ type: 'recorded' });
        for (const [operationId, { started }] of this.#sent) {
          if (started) this.#emit({ type: 'refused', operationId, reason: message.content });
        }
        return;
      default:
        return;
    }
  }

  #advance(operationId: string, state: string): void {
    const sent = this.#sent.get(operationId);
    if (!sent || state === 'queued') return;
    if (state === 'started') {
      [sent.started, this.#unread] = [true, true];
      return this.#emit({ type: 'taken', operationId });
    }
    this.#emit({ type: 'recorded' });
    if (state === 'completed' && sent.isCommand) this.#emit({ type: 'executed', operationId });
    this.#sent.delete(operationId);
  }

  /**
   * A message that opens a turn is on disk by now, and one that joins it soon. Echoes prove
   * nothing.
   */
  #readProof(): void {
    if (!this.#unread) return;
    this.#emit({ type: 'recorded' });
    setTimeout(() => this.#emit({ type: 'recorded' }), BATCHED_WRITE_MS);
    this.#unread = false;
    for (const sent of this.#sent.values()) sent.opens &&= !sent.started;
  }

  #reply({ error, message, parent_tool_use_id: subagent }: SDKAssistantMessage): void {
    if (subagent) return;
    this.#proveCommands();
    if (!error) return;
    const code = PROBLEMS[error] ?? 'engine-failed';
    const advice =
      code === 'signed-out' ? ' Sign in to Claude again, or give Reins another key.' : '';
    this.#emit({
      type: 'turn-failed',
      problem: { code, message: textOf(message.content as Block[]) + advice },
    });
  }

  /** A slash command may leave no record, so its first effect is its proof. */
  #proveCommands(): void {
    for (const [operationId, { isCommand, started }] of this.#sent) {
      if (isCommand && started) this.#emit({ type: 'executed', operationId });
    }
  }

  #stopExpecting(): void {
    clearTimeout(this.#followUp);
    this.#followUp = undefined;
  }
}
