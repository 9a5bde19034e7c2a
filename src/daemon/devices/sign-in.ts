import { randomBytes, randomUUID } from 'node:crypto';
import type { Database } from '../store/database.ts';
import { digestOf } from '../store/operations.ts';
import { GRANTS, type Device } from './devices.ts';

const TICKET_MS = 60 * 60 * 1000;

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
    const sql =
      "INSERT INTO devices (deviceId, name, role, credential) VALUES (?, 'the app', 'local', ?)";
    this.#db.run(sql, randomUUID(), digestOf(secret));
    return secret;
  }

  /** Digests are compared, so the time taken says nothing of a secret. */
  deviceWith(secret: string): Device | undefined {
    const digest = digestOf(secret);
    if (digest === digestOf(this.commandLineSecret)) {
      return { deviceId: 'cli', name: 'the command line', grant: GRANTS.local };
    }
    const sql = "SELECT deviceId, name FROM devices WHERE role = 'local' AND credential = ?";
    const browser = this.#db.get<Omit<Device, 'grant'>>(sql, digest);
    return browser && { ...browser, grant: GRANTS.local };
  }
}

function newSecret(): string {
  return randomBytes(32).toString('base64url');
}
