import { randomBytes, randomUUID } from 'node:crypto';
import type { Permission } from '../../protocol/methods.ts';
import type { Database } from '../store/database.ts';
import { digestOf } from '../store/operations.ts';

const TICKET_MS = 60 * 60 * 1000;
const OWNER: Permission[] = ['view', 'prompt', 'approve', 'own'];

export interface Device {
  deviceId: string;
  name: string;
  grant: readonly Permission[];
}

/**
 * Who may connect. The command line reads its secret from an owner-only file. A browser trades a
 * single-use ticket for a secret of its own, since addresses end up in history and process lists.
 */
export class SignIn {
  readonly commandLineSecret = newSecret();
  readonly #db: Database;
  /** The expiry of each ticket, by its digest. */
  readonly #tickets = new Map<string, number>();

  constructor(appdata: Database) {
    this.#db = appdata;
  }

  newTicket(): string {
    const ticket = newSecret();
    this.#tickets.set(digestOf(ticket), Date.now() + TICKET_MS);
    return ticket;
  }

  redeem(ticket: string): string | undefined {
    const expiry = this.#tickets.get(digestOf(ticket)) ?? 0;
    this.#tickets.delete(digestOf(ticket));
    if (expiry < Date.now()) return undefined;
    const secret = newSecret();
    this.#db.run('INSERT INTO devices VALUES (?, ?, ?)', randomUUID(), 'the app', digestOf(secret));
    return secret;
  }

  /** Digests are compared, so the time taken says nothing of a secret. */
  deviceWith(secret: string): Device | undefined {
    const digest = digestOf(secret);
    if (digest === digestOf(this.commandLineSecret)) {
      return { deviceId: 'cli', name: 'the command line', grant: OWNER };
    }
    const sql = 'SELECT deviceId, name FROM devices WHERE secretDigest = ?';
    const browser = this.#db.get<Omit<Device, 'grant'>>(sql, digest);
    return browser && { ...browser, grant: OWNER };
  }
}

function newSecret(): string {
  return randomBytes(32).toString('base64url');
}
