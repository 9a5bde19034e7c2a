import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { sandboxKind } from '../../platform/sandbox.ts';
import { signInFile, signInFolder } from '../home.ts';
import type { Database } from '../store/database.ts';
import { digestOf } from '../store/operations.ts';
import { GRANTS, type Device } from './devices.ts';

const TICKET_MS = 60 * 60 * 1000;

/**
 * Who may connect. The command line shows that it can use the home (see `secretFor`). A browser trades a
 * single-use ticket for a secret of its own, since addresses end up in history and process lists.
 */
export class SignIn {
  /** It goes into `daemon.json`, so there is none where a sandboxed command could read that. */
  readonly commandLineSecret = sandboxKind === 'bubblewrap' ? newSecret() : undefined;
  readonly #home: string;
  readonly #db: Database;
  /** The expiry of each ticket, by its digest. */
  readonly #tickets = new Map<string, number>();

  constructor(home: string, appdata: Database) {
    rmSync(signInFolder(home), { recursive: true, force: true });
    mkdirSync(signInFolder(home), { mode: 0o700 });
    this.#home = home;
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
    const isFromAddress = this.commandLineSecret && digest === digestOf(this.commandLineSecret);
    if (isFromAddress || this.#spendSignInFile(secret)) {
      return { deviceId: 'cli', name: 'the command line', grant: GRANTS.local };
    }
    const sql = "SELECT deviceId, name FROM devices WHERE role = 'local' AND credential = ?";
    const browser = this.#db.get<Omit<Device, 'grant'>>(sql, digest);
    return browser && { ...browser, grant: GRANTS.local };
  }

  #spendSignInFile(secret: string): boolean {
    const file = signInFile(this.#home, secret);
    if (!existsSync(file)) return false;
    rmSync(file, { force: true });
    return true;
  }
}

function newSecret(): string {
  return randomBytes(32).toString('base64url');
}
