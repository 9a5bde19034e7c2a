import type { Credentials, Engine } from '../../engines/engine.ts';
import type { Account } from '../../protocol/accounts.ts';
import { messageOf, ReinsError } from '../../protocol/errors.ts';
import type { accountMethods } from '../../protocol/methods/accounts.ts';
import type { Remote } from '../remote/remote.ts';
import type { Handlers } from '../rpc/router.ts';
import { withCopy } from '../sessions/copies.ts';
import type { Upkeep } from '../upkeep/upkeep.ts';
import { realFolder } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { examine } from './doctor.ts';
import { handOff } from './hand-off.ts';
import { goOn, scheduleRetries } from './retries.ts';
import { sumUsage } from './usage.ts';

const TRIAL_MS = 15_000;

export function accountHandlers(
  workspace: Workspace,
  remote: Remote,
  upkeep: Upkeep,
): Pick<Handlers, keyof typeof accountMethods> {
  const { sessions, stores } = workspace;
  const { accounts } = stores;
  const lookAtRetries = scheduleRetries(sessions, stores.records);
  const all = (): Account[] => sessions.engines.flatMap(({ info }) => accounts.list(info.engine));

  function find(accountId: string): {
    account: Account;
    engine: Engine;
    credentials: Credentials | undefined;
  } {
    const account = all().find((one) => one.accountId === accountId);
    if (!account)
      throw new ReinsError(
        'not-found',
        `There is no account ${accountId}. See \`reins accounts\`.`,
      );
    return {
      account,
      engine: sessions.engine(account.engine),
      credentials: accounts.credentials(account.engine, accountId),
    };
  }

  return {
    'account.list': () => ({ accounts: all() }),
    'account.add': (wanted) => find(accounts.add(sessions.engine(wanted.engine), wanted)).account,
    'account.signIn': ({ accountId, withCode = false }) => {
      const { account, engine, credentials } = find(accountId);
      if (account.kind !== 'sign-in')
        throw new ReinsError(
          'invalid-params',
          `"${account.name}" has a key, and needs no sign-in.`,
        );
      return engine.signIn(credentials, withCode);
    },
    'account.test': async ({ accountId }) => {
      const { engine, credentials } = find(accountId);
      if (credentials?.kind !== 'provider')
        throw new ReinsError('invalid-params', 'Only a model provider can be tested.');
      const key = await credentials.readKey();
      return tryProvider(engine.trial(credentials, key), key);
    },
    'account.prefer': ({ accountId, cwd }) =>
      accounts.prefer(find(accountId).account.accountId, realFolder(cwd)),
    'account.remove': ({ accountId }) => {
      if (sessions.list().some((session) => session.accountId === accountId && session.runId)) {
        throw new ReinsError('conflict', 'A session is running under this account. Stop it first.');
      }
      return sessions.dropSpare().then(() => accounts.remove(find(accountId).engine, accountId));
    },
    'session.move': async ({ sessionId, accountId }) => {
      const session = sessions.get(sessionId);
      const { conversation } = session;
      const { engine, accountId: before, model } = conversation.record;
      const credentials = accounts.credentials(engine, accountId);
      const leavesProvider = all().find((one) => one.accountId === before)?.kind === 'provider';
      await session.runner.occupy(async () => {
        // An engine would go on with the conversation's last model, which only that provider has.
        const status = leavesProvider ? await conversation.engine.status(credentials) : undefined;
        const changes = {
          accountId,
          retryAt: null,
          rewind: null,
          model: credentials?.model ?? (status?.state === 'ready' ? status.defaultModel : model),
        };
        if (!conversation.engine.pinsProvider || !conversation.record.begun)
          return conversation.update(changes);
        await withCopy(conversation, { accountId }, async (copy) =>
          stores.appdata.transaction(() => {
            conversation.continueIn(copy);
            conversation.update(changes);
          }),
        );
      });
      return session.summary();
    },
    'session.retry': ({ sessionId, at }) => {
      const session = sessions.get(sessionId);
      const isHeld = session.conversation.outbox.entries().some(({ held }) => held);
      // Another device may have been quicker, and the agent must not be told twice.
      if (at === undefined && !isHeld && !session.summary().problem)
        throw new ReinsError(
          'conflict',
          'Nothing has failed in this session, and nothing is held.',
        );
      if (at === undefined) goOn(session);
      else session.conversation.update({ retryAt: at && Math.round(at) });
      lookAtRetries();
      sessions.announce(sessionId);
      return session.summary();
    },
    'session.handOff': (wanted) => handOff(sessions, wanted),
    'usage.get': ({ by, days }) => {
      const names = new Map(
        all().map(({ accountId, engine, name }) => [
          accountId,
          `${sessions.engine(engine).info.label}: ${name}`,
        ]),
      );
      const rows = sumUsage(stores.timeline, by, days);
      return {
        rows:
          by === 'account'
            ? rows.map((row) => ({ ...row, name: names.get(row.name) ?? 'A removed account' }))
            : rows,
      };
    },
    'daemon.doctor': async () => ({ checks: await examine(workspace, remote.status(), upkeep) }),
  };
}

async function tryProvider(request: Request, key: string | undefined): Promise<{ ms: number }> {
  const start = performance.now();
  const response = await fetch(request, {
    redirect: 'error',
    signal: AbortSignal.timeout(TRIAL_MS),
  }).catch((error: Error) => {
    throw new ReinsError(
      'engine-failed',
      `${request.url} cannot be reached: ${messageOf(error.cause ?? error)}`,
    );
  });
  if (!response.ok) {
    // Some servers repeat the key in their refusal.
    const said = (await response.text()).replaceAll(key ?? '\0', '…').slice(0, 300);
    throw new ReinsError(
      'engine-failed',
      `${request.url} answered ${response.status}. Check the base URL, the key and the model. It said: ${said}`,
    );
  }
  await response.body?.cancel();
  return { ms: Math.round(performance.now() - start) };
}
