import { setImmediate as yieldToRequests } from 'node:timers/promises';
import { logFailure } from '../../platform/log.ts';
import type { Check } from '../../protocol/accounts.ts';
import { SearchIndex } from '../search/search-index.ts';
import { backUp, removeOldBackups } from '../store/backups.ts';
import { removeOldDamagedFiles } from '../store/damaged-files.ts';
import type { Database } from '../store/database.ts';
import { releaseFreePages } from '../store/free-space.ts';
import { pruneOperations } from '../store/operations.ts';
import { forgetInBackups } from '../store/programs.ts';
import { appdataSchema, timelineSchema } from '../store/schemas.ts';
import { checkStorage } from './storage-checks.ts';

/** Whoever has just started Reins comes first. */
const FIRST_ROUND_MS = 5000;
const ROUND_MS = 60 * 60 * 1000;

/** The changes that take access away. A repair must not give it back from an older backup. */
const WITHDRAWALS = [
  'DELETE ON devices',
  'DELETE ON rules',
  'DELETE ON accounts',
  'UPDATE OF trusted ON projects WHEN OLD.trusted AND NEW.trusted IS NOT 1',
];

/** Backs the databases up and keeps them from growing, one job at a time. */
export class Upkeep {
  readonly #home: string;
  readonly #appdata: Database;
  readonly #timeline: Database;
  readonly #warn: (message: string) => void;
  #lastJob: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout;
  /** How many rows of `appdata.db` this daemon had changed at its last automatic backup. */
  #changesBackedUp: number | undefined;
  #checking: Promise<Check[]> | undefined;
  #closed = false;

  /** `warn` tells the person that an automatic backup has failed. */
  constructor(
    home: string,
    { appdata, timeline }: { appdata: Database; timeline: Database },
    warn: (message: string) => void,
  ) {
    this.#home = home;
    this.#appdata = appdata;
    this.#timeline = timeline;
    this.#warn = warn;
    this.#timer = setTimeout(() => this.#round(), FIRST_ROUND_MS);
    appdata.onChange(WITHDRAWALS, () => this.#backUpIfChanged());
  }

  /** Copies both databases, and gives the copies' paths. */
  backUpNow(): Promise<string[]> {
    return this.#inTurn(async () => [
      await backUp(this.#home, appdataSchema, 'manual'),
      await backUp(this.#home, timelineSchema, 'manual'),
    ]);
  }

  /** A client that tires of waiting asks again, and then joins the check that is under way. */
  check(): Promise<Check[]> {
    this.#checking ??= checkStorage(this.#home).finally(() => (this.#checking = undefined));
    return this.#checking;
  }

  /** Resolves once no backup holds a deleted session. Its room comes back soon after. */
  async forget(sessionId: string): Promise<void> {
    await this.#inTurn(() => forgetInBackups(this.#home, sessionId)).catch(
      logFailure('A deleted session is still in a backup', { sessionId }),
    );
    this.#releaseSpace();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#lastJob;
  }

  #round(): void {
    this.#timer = setTimeout(() => this.#round(), ROUND_MS);
    this.#inTurn(async () => {
      pruneOperations(this.#appdata);
      removeOldDamagedFiles(this.#home);
      for (const schema of [appdataSchema, timelineSchema]) removeOldBackups(this.#home, schema);
    }).catch(logFailure('Old data could not be removed'));
    this.#releaseSpace();
    this.#backUpIfChanged();
  }

  /** Replaces the day's backup, so that the newest is never more than an hour behind. */
  #backUpIfChanged(): void {
    this.#inTurn(async () => {
      const changes = this.#appdata.totalChanges;
      if (changes === this.#changesBackedUp) return;
      await backUp(this.#home, appdataSchema, 'daily');
      this.#changesBackedUp = changes;
    }).catch((error: Error) => {
      logFailure('The automatic backup failed')(error);
      this.#warn(`The automatic backup failed. ${error.message}`);
    });
  }

  #releaseSpace(): void {
    this.#inTurn(async () => {
      const jobs = [
        new SearchIndex(this.#timeline).compact(),
        releaseFreePages(this.#timeline),
        releaseFreePages(this.#appdata),
      ];
      for (const steps of jobs) {
        while (!this.#closed && !steps.next().done) await yieldToRequests();
      }
    }).catch(logFailure('Free space could not be given back'));
  }

  #inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.#lastJob.then(job);
    this.#lastJob = result.catch(() => undefined);
    return result;
  }
}
