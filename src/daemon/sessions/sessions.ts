import type { Engine, RunSpec } from '../../engines/engine.ts';
import { logFailure } from '../../platform/log.ts';
import { stayAwake } from '../../platform/stay-awake.ts';
import { DEFAULT_SETTINGS, type Level, type Settings } from '../../protocol/engines.ts';
import { ReinsError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Session } from '../../protocol/sessions.ts';
import { Approvals } from '../approvals/approvals.ts';
import { once } from '../store/operations.ts';
import { setting, type Setting } from '../store/settings.ts';
import { purge } from '../timeline/purge.ts';
import { realFolder } from '../workspace/paths.ts';
import { trustIn } from '../workspace/projects.ts';
import { Conversation, noSuchSession, type Stores } from './conversation.ts';
import type { RunTool } from './live-run.ts';
import { LoadedSessions } from './loaded-sessions.ts';
import type { Runner, RunnerContext } from './runner.ts';
import { atRest, OpenSession } from './session.ts';
import { attachmentsOf, removeAttachments } from './shared-attachments.ts';
import { Spare } from './spare.ts';

type NewSession = Omit<Params<'session.create'>, 'operationId' | 'worktree'>;

export interface Changed {
  sessionId: string;
  /** Of Reins's own run. */
  activity?: Runner['activity'];
  summary(): Session;
}

/** All sessions. One is loaded when it is used, and unloaded once it is not. */
export class Sessions {
  readonly engines: readonly Engine[];
  readonly approvals: Approvals;
  readonly lastEngine: Setting;
  readonly #stores: Stores;
  readonly #context: RunnerContext;
  readonly #loaded = new LoadedSessions((sessionId) => this.#open(sessionId));
  readonly #deleteListeners = new Set<(sessionId: string) => void>();
  readonly #listeners = new Set<(changed: Changed) => void>();
  readonly #working = new Set<string>();
  #allowSleep: (() => void) | undefined;

  constructor(
    engines: readonly Engine[],
    stores: Stores,
    leftoversEnded: Promise<void>,
    runTool: RunTool,
  ) {
    const changed = (sessionId: string): void => this.announce(sessionId);
    this.engines = engines;
    this.approvals = new Approvals(stores.appdata, changed);
    this.lastEngine = setting(stores.appdata, 'last-engine');
    this.#stores = stores;
    this.#context = {
      approvals: this.approvals,
      spare: new Spare(),
      leftoversEnded,
      runTool,
      changed,
      running: () => [...this.#working].flatMap((id) => this.#loaded.find(id)?.conversation ?? []),
    };
  }

  engine(name: string): Engine {
    const engine = this.engines.find(({ info }) => info.engine === name);
    if (engine) return engine;
    const known = this.engines.map(({ info }) => info.engine).join(' or ');
    throw new ReinsError('invalid-params', `There is no engine "${name}". Use ${known}.`);
  }

  /** Whoever keeps the result across an `await` must `hold` the session. */
  get(sessionId: string): OpenSession {
    return this.#loaded.use(sessionId);
  }

  /** Keeps a session from being unloaded, until the result is disposed of. */
  hold(sessionId: string): Disposable {
    return this.#loaded.hold(sessionId);
  }

  /** Like `get`, for background work, which must not keep thousands of sessions in memory. */
  async visit(sessionId: string, work: (session: OpenSession) => Promise<void>): Promise<void> {
    using _held = this.hold(sessionId);
    await work(this.#loaded.load(sessionId));
  }

  exists(sessionId: string): boolean {
    return this.#stores.records.find(sessionId) !== undefined;
  }

  get isIdle(): boolean {
    return this.#working.size === 0;
  }

  isLoaded(sessionId: string): boolean {
    return this.#loaded.find(sessionId) !== undefined;
  }

  openElsewhere(): string[] {
    return this.#loaded
      .all()
      .filter(({ conversation }) => conversation.history.elsewhere)
      .map(({ conversation }) => conversation.sessionId);
  }

  /** Reads what other programs have added to a session, and tells whoever is listening. */
  refresh(sessionId: string): Promise<void> {
    return this.visit(sessionId, async (session) => {
      await session.conversation.history.catchUp();
      this.announce(sessionId);
    }).catch(logFailure('A transcript could not be read', { sessionId }));
  }

  announce(sessionId: string): void {
    const session = this.#loaded.find(sessionId);
    if (session) return this.#announce(session);
    const record = this.#stores.records.find(sessionId);
    if (record) this.#tell({ sessionId, summary: () => atRest(record) });
  }

  list(sessionIds?: string[]): Session[] {
    const { records } = this.#stores;
    const chosen = sessionIds?.map((id) => records.find(id) ?? noSuchSession(id)) ?? records.all();
    return chosen.map(
      (record) => this.#loaded.find(record.sessionId)?.summary(record) ?? atRest(record),
    );
  }

  /** `fill` completes a new session, in the commit that creates it. */
  create(
    { operationId, ...wanted }: Params<'session.create'>,
    fill?: (sessionId: string) => void,
  ): Session {
    const content = [wanted.engine, wanted.cwd, settingsOf(wanted)];
    const sessionId = once(this.#stores.appdata, { operationId, content }, () => {
      const { cwd, settings, accountId } = this.check(wanted);
      const created = this.#stores.records.create(wanted.engine, cwd, settings);
      this.#stores.records.update(created, { accountId });
      fill?.(created);
      return created;
    });
    const session = this.get(sessionId);
    this.#announce(session);
    return session.summary();
  }

  async configure({ sessionId, ...changes }: Params<'session.configure'>): Promise<Session> {
    const session = this.get(sessionId);
    const { engine, record } = session.conversation;
    if (changes.level) requireLevel(engine, changes.level);
    // Left to itself, an engine goes on with a conversation's last model, so the default is named.
    if (changes.model === null && record.model !== null) {
      const status = await engine.status(
        this.#stores.accounts.credentials(record.engine, record.accountId),
      );
      changes.model = status.state === 'ready' ? status.defaultModel : record.model;
    }
    session.configure(changes);
    return session.summary();
  }

  async prepare(wanted: Params<'session.prepare'>): Promise<void> {
    if ('sessionId' in wanted) return this.get(wanted.sessionId).runner.prepare();
    const { engine, cwd, settings, accountId } = this.check(wanted);
    const spec = {
      ...this.freshSpec(cwd, settings),
      account: this.#stores.accounts.credentials(wanted.engine, accountId),
      tools: this.#stores.toolsFor(cwd),
    };
    void this.#stores.checkpoints.warm(cwd);
    await this.#context.spare.prepare({ engine, spec, epoch: 0 }, () => true);
  }

  freshSpec(cwd: string, settings = DEFAULT_SETTINGS): RunSpec {
    return {
      cwd,
      trusted: trustIn(this.#stores.appdata, cwd) === true,
      settings,
      resume: undefined,
    };
  }

  async delete({ sessionId, transcript }: Params<'session.delete'>): Promise<void> {
    const { runner, conversation } = this.get(sessionId);
    const { records, keeper, timeline, appdata } = this.#stores;
    const { record } = conversation;
    const { cwd } = record;
    runner.stop();
    await Promise.all([runner.rested(), this.#context.spare.drop()]);
    const attachments = await attachmentsOf(conversation);
    if (transcript) await conversation.history.removeTranscripts();
    this.#loaded.unload(sessionId, new ReinsError('not-found', 'This session has been deleted.'));
    for (const id of conversation.segments()) keeper.forget(id);
    purge(timeline, sessionId);
    records.delete(sessionId);
    for (const db of [timeline, appdata]) db.emptyLog();
    for (const listener of this.#deleteListeners) listener(sessionId);
    await removeAttachments(attachments, record, {
      stores: this.#stores,
      visit: (other, work) => this.visit(other, (session) => work(session.conversation)),
    }).catch(logFailure('Attachments could not be removed', { sessionId }));
    await this.#stores.checkpoints
      .forget({ sessionId, cwd })
      .catch(logFailure('Checkpoints could not be removed', { sessionId }));
  }

  dropSpare(): Promise<void> {
    return this.#context.spare.drop();
  }

  onDelete(listener: (sessionId: string) => void): () => void {
    this.#deleteListeners.add(listener);
    return () => this.#deleteListeners.delete(listener);
  }

  /** Calls `listener` whenever anything of a session but its rows may have changed. */
  onChange(listener: (changed: Changed) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  announceAll(): void {
    for (const session of this.#loaded.all()) this.#announce(session);
  }

  async close(): Promise<void> {
    const runs = this.#loaded.all().map(({ runner }) => runner.quit());
    await Promise.all([...runs, this.#context.spare.drop()]);
    const quit = new ReinsError('offline', 'Reins is quitting.');
    for (const { conversation } of this.#loaded.all()) conversation.history.close(quit);
    await Promise.all(this.engines.map((engine) => engine.close()));
  }

  check(wanted: NewSession): {
    engine: Engine;
    cwd: string;
    settings: Settings;
    accountId: string;
  } {
    const engine = this.engine(wanted.engine);
    const checked = { engine, cwd: realFolder(wanted.cwd), settings: settingsOf(wanted) };
    engine.binary();
    requireLevel(engine, checked.settings.level);
    const { accounts } = this.#stores;
    const accountId = wanted.accountId ?? accounts.preferred(wanted.engine, checked.cwd);
    accounts.credentials(wanted.engine, accountId);
    return { ...checked, accountId };
  }

  #open(sessionId: string): OpenSession {
    const { engine } = this.#stores.records.find(sessionId) ?? noSuchSession(sessionId);
    const conversation = new Conversation(sessionId, this.engine(engine), this.#stores);
    return new OpenSession(conversation, this.#context);
  }

  #tell(changed: Changed): void {
    for (const listener of this.#listeners) listener(changed);
  }

  #announce(session: OpenSession): void {
    const { sessionId } = session.conversation;
    const working = this.#working.size;
    if (session.runner.activity) this.#working.add(sessionId);
    else this.#working.delete(sessionId);
    this.#tell({ sessionId, activity: session.runner.activity, summary: () => session.summary() });
    // Not at once: it starts a program, and a message may be on its way to the engine.
    if (this.#working.size !== working) setTimeout(() => this.#stayAwakeIfWorking(), 500);
    if (this.#working.size < working) this.#loaded.unloadIfUnused(sessionId);
  }

  #stayAwakeIfWorking(): void {
    if (this.#working.size > 0) return void (this.#allowSleep ??= stayAwake());
    this.#allowSleep?.();
    this.#allowSleep = undefined;
  }
}

function settingsOf({
  level = DEFAULT_SETTINGS.level,
  model = null,
  effort = null,
}: NewSession): Settings {
  return { level, model, effort };
}

function requireLevel(engine: Engine, level: Level): void {
  const { unavailable } = engine.info.levels.find((offered) => offered.level === level) ?? {};
  if (unavailable) throw new ReinsError('invalid-params', unavailable);
}
