import { randomUUID } from 'node:crypto';
import type { GuestRole, Permission, PushTarget, RemoteDevice } from '../../protocol/devices.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Database } from '../store/database.ts';

export const GRANTS: Record<'local' | 'device' | GuestRole, readonly Permission[]> = {
  local: ['view', 'prompt', 'approve', 'own', 'terminal', 'host'],
  device: ['view', 'prompt', 'approve', 'own'],
  approver: ['view', 'prompt', 'approve'],
  member: ['view', 'prompt'],
  viewer: ['view'],
};

/** Whoever is at the other end of a connection. */
export interface Device {
  deviceId: string;
  name: string;
  grant: readonly Permission[];
  /** A guest reaches this session and nothing else. */
  sessionId?: string;
  /** The keys that it will have once it has spent its link. */
  joining?: Keys;
}

interface Keys {
  credential: string;
  relayId: string;
}

export interface Stored extends Omit<RemoteDevice, 'terminal' | 'connected'> {
  terminal: number;
  relayId: string;
  /** Null while it is only an unused link. */
  credential: string | null;
}

/** The owner's messages carry no name. */
export function authorOf({ sessionId, name }: Device): string | undefined {
  return sessionId && name;
}

const REMOTE = "SELECT * FROM devices WHERE role != 'local' AND coalesce(expires > ?1, TRUE)";

/** The devices and guests that come through the relay, from the making of their links on. */
export class Devices {
  readonly #db: Database;
  readonly #secrets: Secrets;

  constructor(appdata: Database, secrets: Secrets) {
    this.#db = appdata;
    this.#secrets = secrets;
  }

  all(): Stored[] {
    return this.#db.all(`${REMOTE} ORDER BY rowid`, Date.now());
  }

  withKey(credential: string): Device | undefined {
    const stored = this.#db.get<Stored>(`${REMOTE} AND credential = ?2`, Date.now(), credential);
    if (!stored) return undefined;
    const { deviceId, name, role, sessionId, terminal } = stored;
    // A guest picks their own name, which must not pass for one of the owner's.
    if (sessionId) return { deviceId, name: `${name} (guest)`, grant: GRANTS[role], sessionId };
    return { deviceId, name, grant: terminal ? [...GRANTS.device, 'terminal'] : GRANTS.device };
  }

  async withLink(relayId: string): Promise<(Stored & { linkSecret: string }) | undefined> {
    const sql = `${REMOTE} AND relayId = ?2 AND credential IS NULL`;
    const link = this.#db.get<Stored>(sql, Date.now(), relayId);
    const linkSecret = link && (await this.#secrets.read(`link ${link.deviceId}`));
    return link && linkSecret ? { ...link, linkSecret } : undefined;
  }

  addLink(
    link: Pick<Stored, 'role' | 'sessionId' | 'expires' | 'relayId'>,
    secret: string,
  ): string {
    const { role, sessionId, expires, relayId } = link;
    const deviceId = randomUUID();
    this.#db.run('DELETE FROM devices WHERE expires <= ?', Date.now());
    const sql = `INSERT INTO devices (deviceId, name, role, sessionId, expires, relayId)
      VALUES (?, 'An unused link', ?, ?, ?, ?)`;
    this.#db.run(sql, deviceId, role, sessionId, expires, relayId);
    this.#secrets.write(`link ${deviceId}`, secret);
    return deviceId;
  }

  /** A guest's access ends when their link would have. A device's does not end. */
  spendLink(deviceId: string, name: string, { credential, relayId }: Keys): void {
    const sql = `UPDATE devices SET name = ?2, credential = ?3, relayId = ?4,
      expires = iif(role = 'device', NULL, expires)
      WHERE deviceId = ?1 AND credential IS NULL AND expires > ?5`;
    if (this.#db.run(sql, deviceId, name, credential, relayId, Date.now()).changes === 0) {
      throw new ReinsError('forbidden', 'This link has been used, or has expired. Make a new one.');
    }
  }

  change(deviceId: string, changes: { name?: string; terminal?: boolean }): void {
    const stored = this.#existing(deviceId);
    const { name = stored.name, terminal = stored.terminal } = changes;
    if (terminal && stored.sessionId)
      throw new ReinsError('invalid-params', 'A guest cannot be given the terminal.');
    this.#db.run(
      'UPDATE devices SET name = ?, terminal = ? WHERE deviceId = ?',
      name,
      Number(terminal),
      deviceId,
    );
  }

  setPush(deviceId: string, target: PushTarget | null): void {
    const name = `push ${this.#existing(deviceId).deviceId}`;
    if (target) this.#secrets.write(name, JSON.stringify(target));
    else this.#secrets.remove(name);
  }

  async pushTarget(deviceId: string): Promise<PushTarget | undefined> {
    const json = await this.#secrets.read(`push ${deviceId}`);
    return json === undefined ? undefined : (JSON.parse(json) as PushTarget);
  }

  /** Removes the secrets of links that are used or have expired, and of devices that are gone. */
  removeStaleSecrets(): void {
    const needed = this.all().map(
      ({ deviceId, credential }) => `${credential === null ? 'link' : 'push'} ${deviceId}`,
    );
    for (const name of this.#secrets.names()) {
      if (/^(link|push) /.test(name) && !needed.includes(name)) this.#secrets.remove(name);
    }
  }

  noteSeen(deviceId: string): void {
    this.#db.run('UPDATE devices SET lastSeen = ? WHERE deviceId = ?', Date.now(), deviceId);
  }

  remove(deviceId: string): void {
    this.#db.run('DELETE FROM devices WHERE deviceId = ?', this.#existing(deviceId).deviceId);
  }

  removeAll(): void {
    this.#db.run("DELETE FROM devices WHERE role != 'local'");
  }

  #existing(deviceId: string): Stored {
    const stored = this.#db.get<Stored>(`${REMOTE} AND deviceId = ?2`, Date.now(), deviceId);
    if (stored) return stored;
    throw new ReinsError(
      'not-found',
      `There is no paired device ${deviceId}. See \`reins devices\`.`,
    );
  }
}
