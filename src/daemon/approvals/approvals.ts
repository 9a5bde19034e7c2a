import { randomUUID } from 'node:crypto';
import type { Answer, Approval, LoggedApproval, Request } from '../../protocol/approvals.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Decision } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';
import { digestOf } from '../store/operations.ts';
import { isInProject } from '../workspace/paths.ts';
import { Rules } from './rules.ts';

export interface Asking extends Pick<
  Approval,
  'sessionId' | 'rowId' | 'reason' | 'askedBy' | 'rule'
> {
  cwd: string;
  request: Request;
}

export type Answered = Answer & { by: string };

interface Open {
  approval: Approval;
  cwd: string;
  close: (answered: Answered | undefined) => void;
}

/** What engines are waiting for, in all sessions, and the log of what they were told. */
export class Approvals {
  readonly rules: Rules;
  readonly #db: Database;
  readonly #changed: (sessionId: string) => void;
  readonly #open = new Map<string, Open>();

  constructor(appdata: Database, changed: (sessionId: string) => void) {
    this.rules = new Rules(appdata);
    this.#db = appdata;
    this.#changed = changed;
  }

  list(sessionId?: string): Approval[] {
    const approvals = [...this.#open.values()].map((open) => open.approval);
    return approvals.filter((approval) => !sessionId || approval.sessionId === sessionId);
  }

  log(sessionId: string): LoggedApproval[] {
    const sql = 'SELECT * FROM approvalLog WHERE sessionId = ? ORDER BY rowid';
    const logged = this.#db.all<Logged>(sql, sessionId);
    return logged.filter(({ approvalId }) => !this.#open.has(approvalId)).map(parse);
  }

  /** Open or closed. */
  find(approvalId: string): LoggedApproval | undefined {
    const logged = this.#db.get<Logged>(
      'SELECT * FROM approvalLog WHERE approvalId = ?',
      approvalId,
    );
    return logged && parse(logged);
  }

  /** Resolves with the first answer, or with nothing once `signal` aborts. */
  async ask(asking: Asking, signal: AbortSignal): Promise<Answered | undefined> {
    if (signal.aborted) return undefined;
    const approval = describe(asking);
    const { approvalId, sessionId, rule } = approval;
    const { promise, resolve } = Promise.withResolvers<Answered | undefined>();
    const close = (answered: Answered | undefined): void => {
      if (!this.#open.delete(approvalId)) return;
      resolve(answered);
      this.#changed(sessionId);
    };
    const sql = 'INSERT INTO approvalLog VALUES (?, ?, ?, NULL, ?)';
    this.#db.run(sql, approvalId, sessionId, Date.now(), JSON.stringify(approval));

    const open = { approval, cwd: asking.cwd, close };
    this.#open.set(approvalId, open);
    signal.addEventListener('abort', () => close(undefined));
    if (rule && this.rules.has(asking.cwd, rule))
      this.#decide(open, { choice: 'once', by: 'rule' });
    else this.#changed(sessionId);
    return promise;
  }

  answer({ approvalId, digest, ...answer }: Params<'approval.answer'>, by: string): void {
    const open = this.#open.get(approvalId) ?? this.#explainClosed(approvalId);
    if (digest !== open.approval.digest) {
      throw new ReinsError('conflict', 'This is not the request that was shown. Look at it again.');
    }
    checkAnswer(open.approval, answer);
    this.#decide(open, { ...answer, by });
  }

  #decide({ approval, cwd, close }: Open, answered: Answered): void {
    const { choice, reason, by } = answered;
    this.#db.transaction(() => {
      const sql = 'UPDATE approvalLog SET decision = ? WHERE approvalId = ?';
      this.#db.run(sql, JSON.stringify({ choice, reason, by }), approval.approvalId);
      if (choice === 'always' && approval.rule) this.rules.add(cwd, approval.rule);
    });
    close(answered);
  }

  #explainClosed(approvalId: string): never {
    const logged = this.find(approvalId);
    if (!logged) throw new ReinsError('not-found', `There is no approval ${approvalId}.`);
    const { decision } = logged;
    if (!decision) throw new ReinsError('conflict', 'This has expired: the agent no longer waits.');
    const verb = decision.choice === 'no' ? 'declined' : 'allowed';
    throw new ReinsError('conflict', `This was already ${verb}, from ${decision.by}.`);
  }
}

function describe({ cwd, request, ...about }: Asking): Approval {
  const outside = pathsIn(request).filter((path) => !isInProject(cwd, path));
  const shown = { ...request, ...about, outside };
  return { ...shown, approvalId: randomUUID(), digest: digestOf(shown) };
}

function pathsIn(request: Request): string[] {
  if (request.kind === 'command') return [request.cwd];
  if (request.kind !== 'edit') return [];
  return request.files.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path]));
}

function checkAnswer(approval: Approval, { choice, answers = [] }: Answer): void {
  if (choice === 'always' && !approval.rule) {
    throw new ReinsError('invalid-params', 'This request has no rule to save. Allow it once.');
  }
  if (approval.kind !== 'question' || choice === 'no') return;
  const { length } = approval.questions;
  if (answers.length !== length) {
    throw new ReinsError('invalid-params', `Give one answer for each question: ${length} in all.`);
  }
}

interface Logged {
  approvalId: string;
  at: number;
  approval: string;
  decision: string | null;
}

function parse({ at, approval, decision }: Logged): LoggedApproval {
  return {
    at,
    approval: JSON.parse(approval) as Approval,
    decision: JSON.parse(decision ?? 'null') as Decision | null,
  };
}
