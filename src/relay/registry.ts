import { hash, randomBytes } from 'node:crypto';
import { Refusal, type Account, type Ask, type ClaimKind } from '../protocol/relay.ts';
import { usageOf } from './plans.ts';
import type { Query, Sql } from './sql.ts';

export const INVITE_MS = 7 * 86_400_000;
export const IDS_PER_QUERY = 500;
const MOST_COMPUTERS = 100;

const NOUNS = { devices: 'devices', guests: 'guests', sessions: 'sessions open remotely' };

export interface Admission {
  /** Of two connections with one key, the later has the higher epoch. */
  epoch: number;
  recovery?: string;
}

/** Who may connect, and what each account holds. It knows keys and counts, and no content. */
export class Registry {
  readonly #sql: Sql;
  readonly #region: string | undefined;

  /** `region` is this relay's public address, where several regions share the database. */
  constructor(sql: Sql, region?: string) {
    this.#sql = sql;
    this.#region = region;
  }

  admitComputer(id: string, invite: string | undefined): Promise<Admission> {
    return this.#sql.transaction(async (query) => {
      const known = await accountOf(query, id);
      if (invite && known) await refuseOtherAccount(query, known.account, invite);
      const recovery = invite && !known ? await enrol(query, id, invite) : undefined;
      await this.#checkRegion(query, id);
      const [{ epoch } = { epoch: 0 }] = await query<Admission>(
        'UPDATE computers SET epoch = epoch + 1, seen = $2 WHERE id = $1 RETURNING epoch',
        id,
        Date.now(),
      );
      return { epoch, recovery };
    });
  }

  admitDevice(id: string, computer: string): Promise<void> {
    return this.#sql.transaction(async (query) => {
      const [claim] = await query(
        "SELECT 1 FROM claims WHERE computer = $1 AND kind IN ('devices', 'guests') AND name = $2",
        computer,
        id,
      );
      if (!claim) throw new Refusal('stranger', 'That computer has not admitted this device.');
      await this.#checkRegion(query, computer);
    });
  }

  /** A computer that has gone has no session open, unless it is back already. */
  leave(id: string, epoch: number): Promise<unknown> {
    return this.#sql.transaction(async (query) => {
      const [current] = await query(
        'UPDATE computers SET seen = $3 WHERE id = $1 AND epoch = $2 RETURNING id',
        id,
        epoch,
        Date.now(),
      );
      if (current) await query("DELETE FROM claims WHERE computer = $1 AND kind = 'sessions'", id);
    });
  }

  /** Also gives the ids of the peers that this leaves without admission. */
  answer(id: string, ask: Ask): Promise<{ account: Account; dropped: string[] }> {
    return this.#sql.transaction(async (query) => {
      const { account } = (await accountOf(query, id)) ?? unknownComputer();
      // Locks the account's row, so that of two who race for a last slot one sees the other.
      await query('UPDATE accounts SET region = region WHERE account = $1', account);
      let dropped: string[] = [];
      if ('names' in ask) dropped = await claim(query, { account, id }, ask.for, ask.names);
      if (ask.for === 'removal') dropped = await remove(query, account, ask.computer);
      const invite =
        ask.for === 'invite' ? await addInvite(query, account, Date.now() + INVITE_MS) : undefined;
      const computers = await query<Account['computers'][number]>(
        'SELECT id, seen AS "lastSeen" FROM computers WHERE account = $1 ORDER BY seen',
        account,
      );
      return { account: { usage: await usageOf(query, account), computers, invite }, dropped };
    });
  }

  /** Those of these computers whose accounts an operator has removed. */
  removedAmong(ids: string[]): Promise<string[]> {
    return this.#sql.transaction(async (query) => {
      // Always as many, so that one statement serves.
      const padded = Array.from({ length: IDS_PER_QUERY }, (_, index) => ids[index] ?? '');
      const list = padded.map((_, index) => `$${index + 1}`).join();
      const known = await query<{ id: string }>(
        `SELECT id FROM computers WHERE id IN (${list})`,
        ...padded,
      );
      return [...new Set(ids).difference(new Set(known.map(({ id }) => id)))];
    });
  }

  async #checkRegion(query: Query, computer: string): Promise<void> {
    const { region } = (await accountOf(query, computer)) ?? unknownComputer();
    if (this.#region && region !== this.#region)
      throw new Refusal('region', `This account lives at ${region}.`, region);
  }
}

/** An invite that expires works once, and replaces the last such. One that does not is for recovery. */
export async function addInvite(
  query: Query,
  account: string,
  expires: number | null,
): Promise<string> {
  const invite = randomBytes(32).toString('base64url');
  await dropPassingInvites(query, account);
  await query('INSERT INTO invites VALUES ($1, $2, $3)', hash('sha256', invite), account, expires);
  return invite;
}

function dropPassingInvites(query: Query, account: string): Promise<unknown> {
  return query('DELETE FROM invites WHERE account = $1 AND expires IS NOT NULL', account);
}

async function accountOf(
  query: Query,
  computer: string,
): Promise<{ account: string; region: string } | undefined> {
  const sql = 'SELECT account, region FROM computers JOIN accounts USING (account) WHERE id = $1';
  return (await query<{ account: string; region: string }>(sql, computer))[0];
}

function unknownComputer(): never {
  throw new Refusal(
    'stranger',
    'The relay does not know this computer. Switch remote access on with a new invite.',
  );
}

async function refuseOtherAccount(query: Query, account: string, invite: string): Promise<void> {
  const [other] = await query(
    'SELECT 1 FROM invites WHERE digest = $1 AND account != $2',
    hash('sha256', invite),
    account,
  );
  if (other)
    throw new Refusal(
      'stranger',
      'This computer has an account here already. To leave it, remove the computer with `reins remote forget`.',
    );
}

/** Gives the recovery code, if the account has none. */
async function enrol(query: Query, id: string, invite: string): Promise<string | undefined> {
  const digest = hash('sha256', invite);
  const [{ account } = {}] = [
    ...(await query<{ account: string }>(
      'DELETE FROM invites WHERE digest = $1 AND expires > $2 RETURNING account',
      digest,
      Date.now(),
    )),
    ...(await query<{ account: string }>(
      'SELECT account FROM invites WHERE digest = $1 AND expires IS NULL',
      digest,
    )),
  ];
  if (!account)
    throw new Refusal('stranger', 'This invite has been used, or has expired. Ask for a new one.');
  const others = await query('SELECT id FROM computers WHERE account = $1', account);
  if (others.length >= MOST_COMPUTERS)
    throw new Refusal('limit', `An account can have ${MOST_COMPUTERS} computers.`);
  await query('INSERT INTO computers VALUES ($1, $2, 0, 0)', id, account);
  const [recoverable] = await query(
    'SELECT 1 FROM invites WHERE account = $1 AND expires IS NULL',
    account,
  );
  if (recoverable) return undefined;
  if (others.length === 0)
    await query('UPDATE accounts SET since = $2 WHERE account = $1', account, Date.now());
  return addInvite(query, account, null);
}

/** An account that is over its limit, as after a preview, keeps what it has and cannot add. */
async function claim(
  query: Query,
  { account, id }: { account: string; id: string },
  kind: ClaimKind,
  names: string[],
): Promise<string[]> {
  const { used, most } = (await usageOf(query, account))[kind];
  const rows = await query<{ name: string }>(
    'DELETE FROM claims WHERE computer = $1 AND kind = $2 RETURNING name',
    id,
    kind,
  );
  const [before, after] = [new Set(rows.map(({ name }) => name)), new Set(names)];
  if (most !== null && after.size > before.size && used + after.size - before.size > most) {
    throw new Refusal(
      'limit',
      `The limit of ${NOUNS[kind]} on this relay's plan is ${most}, and is reached.`,
    );
  }
  for (const name of after) await query('INSERT INTO claims VALUES ($1, $2, $3)', id, kind, name);
  return [...before.difference(after)];
}

async function remove(query: Query, account: string, id: string): Promise<string[]> {
  const [removed] = await query(
    'DELETE FROM computers WHERE id = $1 AND account = $2 RETURNING id',
    id,
    account,
  );
  if (!removed) throw new Refusal('stranger', 'This account has no such computer.');
  // Whoever has that computer may have made one.
  await dropPassingInvites(query, account);
  return [id];
}
