import type { Approval } from '../../protocol/approvals.ts';
import type { Notification } from '../../protocol/devices.ts';
import type { Session } from '../../protocol/sessions.ts';
import type { Peers } from '../rpc/peers.ts';
import type { Changed, Sessions } from '../sessions/sessions.ts';

/** How long an open session has to say that a person is looking. A locked phone says nothing. */
const SEEN_MS = 2500;
const BODY_LENGTH = 200;

interface Run {
  approvalIds: Set<string>;
  stopped: boolean;
}

/** Tells the owner's devices of approvals, questions, failures and finished runs that nobody saw. */
export class Notifier {
  readonly #sessions: Sessions;
  readonly #peers: Peers;
  readonly #push: (notification: Notification) => void;
  readonly #runs = new Map<string, Run>();
  readonly #unseen = new Map<string, NodeJS.Timeout>();
  readonly #stopListening: () => void;

  constructor(sessions: Sessions, peers: Peers, push: (notification: Notification) => void) {
    this.#sessions = sessions;
    this.#peers = peers;
    this.#push = push;
    this.#stopListening = sessions.onChange((changed) => this.#follow(changed));
  }

  notify({ title, body, sessionId }: Notification): void {
    const params = { title, body: body.slice(0, BODY_LENGTH).toWellFormed(), sessionId };
    this.#peers.tell('own', { method: 'notification', params });
    this.#push(params);
  }

  seen(sessionId: string): void {
    clearTimeout(this.#unseen.get(sessionId));
    this.#unseen.delete(sessionId);
  }

  close(): void {
    this.#stopListening();
    for (const sessionId of this.#unseen.keys()) this.seen(sessionId);
  }

  /** Only Reins's own runs count, so reading history tells nobody anything. */
  #follow(changed: Changed): void {
    const { sessionId, activity } = changed;
    const run =
      this.#runs.get(sessionId) ??
      (activity === 'working' && { approvalIds: new Set<string>(), stopped: false });
    if (!run) return;
    if (!activity) {
      this.#runs.delete(sessionId);
      const session = changed.summary();
      if (!run.stopped)
        this.#unlessSeen(sessionId, () => ({
          title: session.title,
          body: this.#outcomeOf(session),
        }));
      return;
    }
    this.#runs.set(sessionId, run);
    run.stopped = activity === 'stopping';
    const open = (): Approval[] => this.#sessions.approvals.list(sessionId);
    const fresh = open().filter(({ approvalId }) => !run.approvalIds.has(approvalId));
    if (fresh.length === 0) return;
    for (const { approvalId } of fresh) run.approvalIds.add(approvalId);
    this.#unlessSeen(sessionId, () => {
      const [approval] = open();
      return approval && { title: changed.summary().title, body: requestOf(approval) };
    });
  }

  /** Later news of a session replaces earlier news that has not gone out. */
  #unlessSeen(sessionId: string, describe: () => Notification | undefined): void {
    this.seen(sessionId);
    const isOpen = this.#peers.all().some((peer) => peer.openSessions().includes(sessionId));
    const timer = setTimeout(
      () => {
        this.#unseen.delete(sessionId);
        const notification = this.#sessions.exists(sessionId) && describe();
        if (notification) this.notify({ ...notification, sessionId });
      },
      isOpen ? SEEN_MS : 0,
    );
    this.#unseen.set(sessionId, timer);
  }

  #outcomeOf({ sessionId, problem }: Session): string {
    if (problem) return `Failed: ${problem.message}`;
    const { rows } = this.#sessions.get(sessionId).conversation.timelines.of().page();
    const last = rows.at(-1);
    return last?.kind === 'assistant' || last?.kind === 'notice' ? last.text : 'Finished.';
  }
}

function requestOf(approval: Approval): string {
  switch (approval.kind) {
    case 'command':
      return `Wants to run: ${approval.command}`;
    case 'edit':
      return `Wants to edit: ${approval.files.map(({ path }) => path).join(', ')}`;
    case 'tool':
      return `Wants to use ${approval.name}`;
    case 'permission':
      return `Wants access: ${approval.access.join(', ')}`;
    case 'question':
      return `Asks: ${approval.questions[0]?.text ?? ''}`;
    case 'plan':
      return 'Has a plan for you to review';
  }
}
