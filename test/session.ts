import { wholeRow } from '../src/client/bodies.ts';
import { isAtRest } from '../src/client/session-list.ts';
import { SessionView } from '../src/client/session-view.ts';
import { until } from '../src/client/store.ts';
import type { Answer, Approval } from '../src/protocol/approvals.ts';
import type { Message } from '../src/protocol/messages.ts';
import type { Method, Params } from '../src/protocol/methods.ts';
import type { Row } from '../src/protocol/rows.ts';
import type { SessionDetail } from '../src/protocol/sessions.ts';
import type { TimelineRef } from '../src/protocol/timeline.ts';

interface Caller {
  client: ConstructorParameters<typeof SessionView>[0];
}

/** One session, driven and watched as a client would. */
export class TestSession {
  readonly sessionId: string;
  readonly view: SessionView;
  readonly #client: Caller['client'];

  constructor({ client }: Caller, sessionId: string) {
    this.sessionId = sessionId;
    this.#client = client;
    this.view = new SessionView(client, { sessionId });
    const stop = this.view.watch();
    void until(client.status, ({ state }) => state === 'closed').then(stop);
  }

  call<M extends Method>(method: M, params?: Omit<Params<M>, 'sessionId'>) {
    return this.#client.call(method, { sessionId: this.sessionId, ...params } as Params<M>);
  }

  send(text: string, options: Partial<Message> = {}) {
    return this.call('message.send', { text, operationId: crypto.randomUUID(), ...options });
  }

  /** Sends a message and waits until the run is over. */
  async turn(text: string) {
    await this.send(text);
    return this.rest();
  }

  async rest(): Promise<SessionDetail> {
    await this.until(({ session }) => isAtRest(session));
    // What the view holds may be from before a restart.
    const detail = await this.call('session.detail');
    return isAtRest(detail.session) ? detail : this.rest();
  }

  until<T>(pick: (detail: SessionDetail) => T | undefined | false) {
    return until(this.view.detail, (detail) => detail && pick(detail));
  }

  /** The first live row that matches. */
  row(matches: (row: Row) => boolean) {
    return until(this.view.window, (window) => window?.rows.find(matches));
  }

  approval() {
    return this.until(({ approvals }) => approvals[0]);
  }

  answer({ approvalId, digest }: Approval, answer: Answer = { choice: 'once' }) {
    return this.#client.call('approval.answer', { approvalId, digest, ...answer });
  }

  rows(subagent?: string) {
    return TestSession.rowsOf(this.#client, { sessionId: this.sessionId, subagent });
  }

  /** Every row, with its bodies. */
  static async rowsOf(client: Caller['client'], ref: TimelineRef) {
    let page = await client.call('timeline.page', ref);
    const { rows } = page;
    while (page.hasOlder) {
      page = await client.call('timeline.page', { ...ref, before: page.from });
      rows.unshift(...page.rows);
    }
    return Promise.all(rows.map((row) => wholeRow(client, ref, row)));
  }

  /** The timeline in short: `kind: text`, with the status of a row that is not `done`. */
  async story(subagent?: string) {
    return (await this.rows(subagent)).map((row) => {
      const kind = row.status === 'done' ? row.kind : `${row.kind} (${row.status})`;
      if (row.kind === 'notice') return `notice: ${row.topic}`;
      if (row.kind === 'command') return `${kind}: ${row.command}`;
      return 'text' in row ? `${kind}: ${row.text}` : kind;
    });
  }
}
