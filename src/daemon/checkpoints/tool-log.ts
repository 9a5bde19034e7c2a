/** When each session's tools ran, and so whose a change to a file is. */
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { ToolEvent } from '../../engines/engine.ts';
import { realPath } from '../../platform/paths.ts';
import type { Moment } from './file-times.ts';

const KEEP_MS = 24 * 3600_000;

export interface Place {
  sessionId: string;
  cwd: string;
}

/** A time in which a tool ran, or in which the agent waited for the person and so ran nothing. */
export interface Span extends Place {
  kind: 'tool' | 'waiting';
  id: string;
  subagent?: string | undefined;
  /** The full paths that an edit writes. A command has none, and may write anywhere. */
  paths?: string[] | undefined;
  from: number;
  to?: number;
}

export type Judge = (path: string, moment: Moment) => 'agent' | 'other' | 'unsure';

export class ToolLog {
  #spans: Span[] = [];

  follow({ sessionId, cwd }: Place, event: ToolEvent): void {
    if (event.type === 'tool-ended') return this.end(sessionId, event.at, event.id);
    const { id, subagent, at: from } = event;
    // An edit names its file as the model did. It may write through a link, or replace the link.
    const paths = event.paths
      ?.map((path) => resolve(cwd, path))
      .flatMap((path) => [realPath(path), join(realPath(dirname(path)), basename(path))]);
    this.#spans.push({ kind: 'tool', sessionId, cwd, id, subagent, paths, from });
  }

  /** Gives the function to call when the wait is over. */
  wait({ sessionId, cwd }: Place, subagent: string | undefined): () => void {
    const span: Span = { kind: 'waiting', sessionId, cwd, id: '', subagent, from: Date.now() };
    this.#spans.push(span);
    return () => (span.to = Date.now());
  }

  /** For a tool that the person declined, which therefore never ran. */
  forget(sessionId: string, id: string): void {
    this.#spans = this.#spans.filter((span) => span.sessionId !== sessionId || span.id !== id);
  }

  /** Ends one of a session's tools, or without an id all of them. */
  end(sessionId: string, at: number, id?: string): void {
    for (const span of this.#spans)
      if (span.sessionId === sessionId && (id ?? span.id) === span.id) span.to ??= at;
  }

  /** The spans of all sessions that had not ended by this time. */
  since(time: number): Span[] {
    return this.#spans.filter(({ to = Infinity }) => to >= time);
  }

  /** While any turn is being recorded, it may still need the spans of turns that are over. */
  dropOld(isRecording: boolean): void {
    this.#spans = this.since(isRecording ? Date.now() - KEEP_MS : Infinity);
  }
}

/** Judges for one session. An edit that names the file outranks a command that ran meanwhile. */
export function judgeOf({ sessionId, cwd }: Place, spans: Span[]): Judge {
  const { tool: tools = [], waiting: waits = [] } = Object.groupBy(spans, ({ kind }) => kind);
  return (path, moment) => {
    const file = join(cwd, path);
    const running = tools.filter((tool) => mayHaveWritten(tool, file, moment, waits));
    const edits = running.filter(({ paths }) => paths);
    const suspects = edits.length > 0 ? edits : running;
    const own = suspects.filter((tool) => tool.sessionId === sessionId);
    if (own.length === 0) return 'other';
    return own.length === suspects.length ? 'agent' : 'unsure';
  };
}

function mayHaveWritten(tool: Span, file: string, moment: Moment, waits: Span[]): boolean {
  // An edit can write sooner after its start than the files' clock can show. A command cannot.
  const time = tool.paths ? moment.latest : moment.earliest;
  if (time <= tool.from || Math.floor(moment.earliest) > (tool.to ?? Infinity)) return false;
  const isInReach = tool.paths?.includes(file) ?? file.startsWith(join(tool.cwd, sep));
  const wasWaiting = ({ sessionId, subagent, from, to = Infinity }: Span): boolean =>
    sessionId === tool.sessionId &&
    subagent === tool.subagent &&
    moment.latest >= from &&
    Math.floor(time) <= to;
  return isInReach && !waits.some(wasWaiting);
}
