import { Connection, type Dial } from '../../client/connection.ts';
import { withHello, type MeetDaemon } from '../../client/hello.ts';
import type { Computer } from '../../client/remote.ts';
import { SessionList } from '../../client/session-list.ts';
import { Store } from '../../client/store.ts';
import { Unsent } from '../../client/unsent.ts';
import { compareBuilds, THIS_BUILD, type Mismatch } from '../../client/versions.ts';
import type { Build } from '../../protocol/builds.ts';
import type { Permission } from '../../protocol/devices.ts';
import type { Message } from '../../protocol/messages.ts';
import type { Method, Params } from '../../protocol/methods.ts';
import type { Session } from '../../protocol/sessions.ts';
import { boundKey, computerKeys, computerOf, LOCAL, paired, rememberedLists } from './computers.ts';
import { unsentStorage } from './device-storage.ts';
import { isVisible } from './media.ts';
import { limitedWhile } from './older-daemon.ts';
import { dialLocal, watchLinks } from './sign-in.ts';
import { throttled } from './throttled.ts';
import { showError } from './toast.ts';
import { updateApp } from './update-app.ts';
import { useStore } from './use-store.ts';

const REMEMBERED_SESSIONS = 100;

/** All that this page holds open to one computer. */
export class Daemon {
  readonly key: string;
  readonly name: string;
  readonly connection: Connection;
  readonly sessions: SessionList;
  readonly unsent: Unsent;
  readonly restored: Promise<void>;
  /** Set while the daemon at the other end is another build than this app. */
  readonly mismatch = new Store<(Mismatch & { mustWait: boolean }) | undefined>(undefined);

  constructor(key: string) {
    const remote = computerOf(key);
    this.key = key;
    this.name = remote?.computerName ?? 'This computer';
    const meet: MeetDaemon = (build) => this.#meet(build);
    const isOlder = (): boolean => this.mismatch.get()?.compatible === false;
    const dial = remote
      ? dialRemote(remote, meet)
      : limitedWhile(isOlder, withHello(dialLocal, meet));
    this.connection = new Connection((on) => {
      this.mismatch.set(undefined);
      return dial(on);
    });
    this.sessions = new SessionList(this.connection, rememberedLists.get()[key]);
    this.unsent = new Unsent(this.connection, unsentStorage(key));
    this.restored = this.unsent.restore().catch(showError);
    isVisible.subscribe(() => isVisible.get() && this.connection.wake());
    addEventListener('online', () => this.connection.wake());
    if (remote) this.connection.onOnline(() => void this.#refreshGrant().catch(() => undefined));
    if (paired.get().length > 0) this.sessions.subscribe(throttled(() => this.#remember()));
  }

  #meet(build: Build): string | undefined {
    const found = compareBuilds(THIS_BUILD, build, 'appId');
    const isMakingWay = this.key === LOCAL && found?.older === 'daemon';
    const mustWait = found?.compatible === false && !isMakingWay;
    this.mismatch.set(found && { ...found, mustWait });
    // If the update fails, the note about the mismatch stays on screen.
    if (found && this.key === boundKey) updateApp(found).catch(console.warn);
    if (!mustWait) return undefined;
    return found.older === 'client' ? 'Update this app.' : 'Update Reins there.';
  }

  async #refreshGrant(): Promise<void> {
    const self = await this.connection.call('device.self', {});
    paired.set(paired.get().map((one) => (one.deviceId === this.key ? { ...one, ...self } : one)));
  }

  #remember(): void {
    if (this.key !== LOCAL && !computerOf(this.key)) return;
    rememberedLists.set({
      ...rememberedLists.get(),
      [this.key]: this.sessions.get()?.slice(0, REMEMBERED_SESSIONS),
    });
  }
}

/** The channel's code loads only where there is a relay to dial. */
function dialRemote(computer: Computer, meet: MeetDaemon): Dial {
  let dial: Dial | undefined;
  return async (on) =>
    (dial ??= (await import('../../client/remote.ts')).dialComputer(computer, meet))(on);
}

const bound = new Daemon(boundKey);
export const daemons = computerKeys.map((key) => (key === boundKey ? bound : new Daemon(key)));
export const { connection, sessions, unsent, mismatch } = bound;

export interface Listed {
  session: Session;
  daemon: Daemon;
}

/** The sessions of all computers, newest first. */
export const everySession = new Store(merged());
for (const daemon of daemons) daemon.sessions.subscribe(() => everySession.set(merged()));

function merged(): Listed[] | undefined {
  if (daemons.every((daemon) => !daemon.sessions.get())) return undefined;
  const all = daemons.flatMap((daemon) =>
    (daemon.sessions.get() ?? []).map((session) => ({ session, daemon })),
  );
  return all.toSorted((a, b) => b.session.updatedAt - a.session.updatedAt);
}

watchLinks(() => {
  // A closed connection never dials again.
  if (connection.status.get().state === 'closed') location.reload();
});

/** For leaving out what would only be refused. The daemon is what enforces it. */
export function useMay(permission: Permission): boolean {
  return useStore(paired, () => computerOf(boundKey)?.grant.includes(permission) ?? true);
}

/** A failure shows on the pending message itself. */
export function send(message: Omit<Message, 'operationId'>): void {
  void bound.restored.then(() => unsent.send({ ...message, operationId: crypto.randomUUID() }));
}

/** For an action whose effect arrives as an event. A failure is shown to the person. */
export function act<M extends Method>(method: M, params: Params<M>, done?: () => void): void {
  connection.call(method, params).then(done, showError);
}
