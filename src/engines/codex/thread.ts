import type { Task } from '../../protocol/sessions.ts';
import type { RowFact } from '../engine.ts';
import { endFact, noticeFact, rowFact } from '../facts.ts';
import type { Item, Notification } from './frames.ts';
import { checklistFact, commandText, factsOf, failureOf, rowId } from './items.ts';
import { ToolTimes } from './tool-times.ts';

/** What is going on in one thread, a session's or a subagent's, as its notifications tell it. */
export class Thread {
  readonly threadId: string;
  /** The row that stands for it in its parent, if it is a subagent. */
  readonly subagent: string | undefined;
  turnId: string | undefined;
  /** It is to be interrupted as soon as its turn has started, which is the earliest that works. */
  halting = false;
  /** Items that have started and not completed, by row id. A command can outlast its turn. */
  readonly openItems = new Map<string, Item>();
  readonly closed = Promise.withResolvers<void>();
  readonly toolTimes: ToolTimes;
  readonly #streaming = new Set<string>();
  #work: PromiseWithResolvers<void> | undefined;

  constructor(threadId: string, subagent?: string) {
    this.threadId = threadId;
    this.subagent = subagent;
    this.toolTimes = new ToolTimes(subagent);
  }

  /** From when a turn is known to be coming until it has ended. */
  get busy(): boolean {
    return this.#work !== undefined;
  }

  expectTurn(): void {
    this.#work ??= Promise.withResolvers();
  }

  async idle(): Promise<void> {
    await this.#work?.promise;
  }

  /** Commands that no turn is waiting for. */
  backgroundCommands(): (Task & { processId: string })[] {
    return [...this.openItems].flatMap(([taskId, item]) => {
      const inThisTurn = this.turnId !== undefined && taskId.startsWith(this.turnId);
      if (item.type !== 'commandExecution' || !item.processId || inThisTurn) return [];
      return { taskId, description: commandText(item.command), processId: item.processId };
    });
  }

  follow(notification: Notification): RowFact[] {
    return this.#factsOf(notification).map((fact) => ({ ...fact, subagent: this.subagent }));
  }

  #factsOf({ method, params }: Notification): RowFact[] {
    switch (method) {
      case 'turn/started':
        this.turnId = params.turn.id;
        this.expectTurn();
        return [];
      case 'turn/completed': {
        const { id, error } = params.turn;
        this.#work?.resolve();
        this.halting = false;
        [this.turnId, this.#work] = [undefined, undefined];
        return [...this.#cutOffText(), ...failureOf(id, error)];
      }
      case 'item/started':
        this.openItems.set(rowId(params.turnId, params.item.id), params.item);
        return factsOf(params.item, params.turnId, false);
      case 'item/completed':
        this.openItems.delete(rowId(params.turnId, params.item.id));
        this.#streaming.delete(rowId(params.turnId, params.item.id));
        return factsOf(params.item, params.turnId, true);
      case 'item/agentMessage/delta':
        return [this.#stream('assistant', params)];
      case 'item/plan/delta':
        return [this.#stream('plan', params)];
      case 'item/reasoning/summaryTextDelta':
      case 'item/reasoning/textDelta':
        return [this.#stream('reasoning', params)];
      case 'item/reasoning/summaryPartAdded':
        return [{ type: 'append', id: rowId(params.turnId, params.itemId), text: '\n\n' }];
      case 'item/commandExecution/outputDelta':
        return [{ type: 'append', id: rowId(params.turnId, params.itemId), text: params.delta }];
      case 'turn/plan/updated':
        return [checklistFact(params.turnId, params.plan)];
      case 'error': {
        if (!params.willRetry) return [];
        const retrying = noticeFact(rowId(params.turnId, 'retry'), 'info', params.error.message);
        return [...this.#cutOffText(), retrying];
      }
      default:
        return [];
    }
  }

  #stream(
    kind: 'assistant' | 'reasoning' | 'plan',
    { turnId, itemId, delta: text }: { turnId: string; itemId: string; delta: string },
  ): RowFact {
    const id = rowId(turnId, itemId);
    if (this.#streaming.has(id)) return { type: 'append', id, text };
    this.#streaming.add(id);
    return rowFact({ id, kind, status: 'running', text });
  }

  /** Codex neither completes nor saves text that was cut off. */
  #cutOffText(): RowFact[] {
    const facts = [...this.#streaming].map((id) => endFact(id, 'interrupted'));
    this.#streaming.clear();
    return facts;
  }
}
