import type {
  SDKAssistantMessage,
  SDKPartialAssistantMessage,
} from '@anthropic-ai/claude-agent-sdk/core';
import type { RowFact, RunEvent } from '../engine.ts';
import { compactedFact, endFact, rowFact } from '../facts.ts';
import type { EngineMessage } from './host-messages.ts';
import { taskStatus } from './inputs.ts';
import { blockId, replyFacts, resultFacts } from './lines.ts';
import { retryRow } from './notices.ts';
import type { Line } from './records.ts';
import { savedOutput } from './tools.ts';

interface OpenBlock {
  index: number;
  kind: 'assistant' | 'reasoning';
  /** Set by its first piece that is not blank, which gives it a row. */
  rowId?: string;
  text: string;
}

/** Turns the live messages of one run into rows, under the ids that its transcript will have. */
export class LiveRows {
  #messageId: string | undefined;
  #block: OpenBlock | undefined;
  /** The tries of one request share a row. */
  #retryRow: string | undefined;
  /** The subagent that made each open call, since the news of its end does not say. */
  readonly #callers = new Map<string, string | undefined>();
  readonly #rowsByUuid = new Map<string, string>();

  callerOf(callId: string): string | undefined {
    return this.#callers.get(callId);
  }

  follow(message: EngineMessage): RunEvent[] {
    switch (message.type) {
      case 'stream_event':
        return message.parent_tool_use_id ? [] : this.#stream(message.event);
      case 'assistant':
        return this.#reply(message);
      case 'user': {
        const subagent = message.parent_tool_use_id ?? undefined;
        const line = {
          ...message,
          sessionId: message.session_id,
          toolUseResult: message.tool_use_result,
        };
        return resultFacts(line as Line).map((fact) => ({ ...fact, subagent }));
      }
      case 'result':
        return this.#abandonBlock((id) => endFact(id, 'interrupted'));
      case 'system':
        return this.#news(message);
      default:
        return [];
    }
  }

  #news(message: Extract<EngineMessage, { type: 'system' }>): RowFact[] {
    switch (message.subtype) {
      case 'compact_boundary':
        return [compactedFact(message.uuid)];
      case 'api_retry': {
        const { attempt, max_retries: most, error_status: status } = message;
        if (attempt === 1) this.#retryRow = message.uuid;
        return [rowFact(retryRow(this.#retryRow ?? message.uuid, { attempt, most, status }))];
      }
      case 'task_notification': {
        const { tool_use_id: id, status, task_type: type, output_file: file, summary } = message;
        if (!id) return [];
        const output = type === 'local_agent' ? summary : savedOutput(file);
        return [{ ...endFact(id, taskStatus(status), output), subagent: this.callerOf(id) }];
      }
      default:
        return [];
    }
  }

  #stream(event: SDKPartialAssistantMessage['event']): RowFact[] {
    switch (event.type) {
      case 'message_start':
        this.#messageId = event.message.id;
        // The connection dropped. Claude discards the unfinished block and asks again.
        return this.#abandonBlock((id) => ({ type: 'withdraw', id }));
      case 'content_block_start': {
        const kind = event.content_block.type === 'thinking' ? 'reasoning' : 'assistant';
        this.#block = { index: event.index, kind, text: '' };
        return [];
      }
      case 'content_block_delta':
        if (event.delta.type === 'text_delta') return this.#piece(event.delta.text);
        return event.delta.type === 'thinking_delta' ? this.#piece(event.delta.thinking) : [];
      default:
        return [];
    }
  }

  #piece(text: string): RowFact[] {
    const block = this.#block;
    if (!block) return [];
    if (block.rowId) return [{ type: 'append', id: block.rowId, text }];
    block.text += text;
    if (!block.text.trim()) return [];
    block.rowId = blockId(this.#messageId, block.index);
    return [rowFact({ id: block.rowId, kind: block.kind, status: 'running', text: block.text })];
  }

  #reply(message: SDKAssistantMessage): RunEvent[] {
    const subagent = message.parent_tool_use_id ?? undefined;
    const streamed = !subagent && message.message.id === this.#messageId;
    const block = streamed ? this.#block : undefined;
    const line = { ...message, apiBlockIndex: block?.index, isAbortedMidStream: message.aborted };
    const facts = replyFacts(line as Line, message.uuid);
    if (streamed) this.#block = undefined;

    for (const fact of facts) {
      if (fact.type !== 'row') continue;
      this.#rowsByUuid.set(message.uuid, fact.row.id);
      if (subagent) this.#callers.set(fact.row.id, subagent);
    }
    const withdrawn = (message.supersedes ?? []).map((uuid): RowFact => ({
      type: 'withdraw',
      id: this.#rowsByUuid.get(uuid) ?? uuid,
    }));
    // A block that was not streamed has no index here, so only the transcript knows its id.
    const isKnown = block || subagent || message.message.model === '<synthetic>';
    return [
      ...withdrawn,
      ...(isKnown ? facts.map((fact) => ({ ...fact, subagent })) : [{ type: 'recorded' } as const]),
    ];
  }

  #abandonBlock(factOf: (rowId: string) => RowFact): RowFact[] {
    const rowId = this.#block?.rowId;
    this.#block = undefined;
    return rowId ? [factOf(rowId)] : [];
  }
}
