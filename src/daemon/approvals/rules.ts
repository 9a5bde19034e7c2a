import { randomUUID } from 'node:crypto';
import type { Rule } from '../../protocol/approvals.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Database } from '../store/database.ts';

/**
 * What "always" has allowed, per project. The daemon applies them itself: the engines' own rules
 * are written into the person's files, differ in reach, and cannot be taken back during a run.
 */
export class Rules {
  readonly #db: Database;

  constructor(appdata: Database) {
    this.#db = appdata;
  }

  list(): Rule[] {
    return this.#db.all('SELECT ruleId, cwd, rule FROM rules ORDER BY cwd, rowid');
  }

  has(cwd: string, rule: string): boolean {
    return this.#db.get('SELECT 1 FROM rules WHERE cwd = ? AND rule = ?', cwd, rule) !== undefined;
  }

  add(cwd: string, rule: string): void {
    this.#db.run('INSERT OR IGNORE INTO rules VALUES (?, ?, ?)', randomUUID(), cwd, rule);
  }

  revoke(ruleId: string): void {
    const { changes } = this.#db.run('DELETE FROM rules WHERE ruleId = ?', ruleId);
    if (changes === 0) throw new ReinsError('not-found', `There is no rule ${ruleId}.`);
  }
}
