import { LogIn, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Account } from '../../protocol/accounts.ts';
import type { EngineInfo, EngineStatus } from '../../protocol/engines.ts';
import { Copyable } from '../controls/copyable.tsx';
import { Failure } from '../controls/failure.tsx';
import { LimitBar } from '../controls/limit-bar.tsx';
import { Menu } from '../controls/menu.tsx';
import { Select } from '../controls/select.tsx';
import { accounts } from '../state/accounts.ts';
import { act } from '../state/daemon.ts';
import { checkEngine, engines, useEngineStatus } from '../state/engines.ts';
import { useCall } from '../state/use-call.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';
import { AccountForm } from './account-form.tsx';
import { Section } from './section.tsx';
import { useProject } from './use-project.tsx';

export function AgentSettings(): ReactNode {
  const all = useStore(accounts);
  const infos = useStore(engines)?.engines ?? [];
  const [adding, setAdding] = useState<string>();
  const [cwd, picker] = useProject();
  const project = useQuery('project.inspect', cwd ? { cwd } : undefined);
  const accountsOf = ({ engine }: EngineInfo): Account[] =>
    all.filter((account) => account.engine === engine);
  const withChoice = infos.filter((info) => accountsOf(info).length > 1);
  return (
    <>
      {infos.map((info) => (
        <section key={info.engine} aria-label={info.label} className="flex flex-col gap-2">
          <Section title={info.label}>
            <button
              type="button"
              className="button"
              onClick={() => setAdding(adding === info.engine ? undefined : info.engine)}
            >
              {adding === info.engine ? 'Cancel' : 'Add an account'}
            </button>
          </Section>
          {adding === info.engine && (
            <AccountForm engine={info} onAdded={() => setAdding(undefined)} />
          )}
          {accountsOf(info).map((account) => (
            <AccountCard key={account.accountId} account={account} engine={info} />
          ))}
        </section>
      ))}
      {cwd && withChoice.length > 0 && <Section title="New sessions start with">{picker}</Section>}
      {cwd &&
        withChoice.map((info) => (
          <div key={info.engine} className="flex items-center justify-between text-sm">
            {info.label}
            <Select
              label={`Default account for ${info.label}`}
              value={project.result?.accounts[info.engine] ?? info.engine}
              options={accountsOf(info).map(({ accountId, name }) => ({
                value: accountId,
                label: name,
              }))}
              onChange={(accountId) => act('account.prefer', { accountId, cwd }, project.refresh)}
            />
          </div>
        ))}
    </>
  );
}

function AccountCard({ account, engine }: { account: Account; engine: EngineInfo }): ReactNode {
  const { accountId, name, kind, baseUrl, model, limits } = account;
  const status = useEngineStatus(engine.engine, accountId);
  const signIn = useCall('account.signIn');
  const test = useCall('account.test');
  const needsSignIn = kind === 'sign-in' && status?.state === 'signed-out';
  // An engine calls a sign-in that has expired ready. The steps then show until it is asked again.
  const [begunAt, setBegunAt] = useState<EngineStatus>();
  const step = needsSignIn || status === begunAt ? signIn.result : undefined;
  const begin = (withCode: boolean): void => {
    setBegunAt(status);
    signIn.call({ accountId, withCode });
  };
  const hasCode = engine.signIn.place === 'browser';
  const again = [
    { icon: LogIn, label: 'Sign in again', pick: () => begin(false) },
    ...(hasCode ? [{ icon: LogIn, label: 'Sign in with a code', pick: () => begin(true) }] : []),
  ];
  const remove = {
    icon: Trash2,
    label: 'Remove',
    pick: () => confirm(`Remove ${name}?`) && act('account.remove', { accountId }),
  };
  const about =
    status?.state === 'ready'
      ? baseUrl
        ? `${model} at ${baseUrl}`
        : `Paid by ${status.payer}`
      : needsSignIn
        ? 'Not signed in'
        : (status?.message ?? 'Checking…');
  return (
    <div role="group" aria-label={name} className="card flex flex-col gap-2 px-3 py-2 text-sm">
      <div className="flex items-center gap-2">
        <div className="min-w-0 flex-1">
          <p className="truncate font-medium">{name}</p>
          <p className="text-xs wrap-anywhere text-muted">
            {about}
            {status?.state === 'ready' && limits.length === 0 && ' · limits unknown'}
          </p>
        </div>
        {needsSignIn && (
          <button type="button" className="button" onClick={() => begin(false)}>
            Sign in
          </button>
        )}
        {needsSignIn && hasCode && (
          <button type="button" className="button" onClick={() => begin(true)}>
            With a code
          </button>
        )}
        {kind === 'provider' && (
          <button
            type="button"
            disabled={test.busy}
            className="button"
            onClick={() => test.call({ accountId })}
          >
            Test
          </button>
        )}
        {accountId !== engine.engine && (
          <Menu
            label={`More for ${name}`}
            items={kind === 'sign-in' && !needsSignIn ? [...again, remove] : [remove]}
          />
        )}
      </div>
      {step?.url && (
        <p>
          Open{' '}
          <a href={step.url} target="_blank" rel="noreferrer" className="text-link underline">
            the sign-in page
          </a>
          {step.code ? ', and enter this code:' : ', on your computer.'}
        </p>
      )}
      {step?.code && <Copyable label="code" text={step.code} />}
      {step?.command && (
        <>
          <p>
            Run this in a terminal. It is {engine.label}’s own sign-in, and Reins never sees it.
          </p>
          <Copyable label="command" text={step.command} />
          <button
            type="button"
            className="button self-start"
            onClick={() => void checkEngine(engine.engine, accountId)}
          >
            Check again
          </button>
        </>
      )}
      {test.result && (
        <p role="status" className="text-good">
          It answered in {test.result.ms} ms.
        </p>
      )}
      <Failure>{signIn.error ?? test.error}</Failure>
      {limits.map((limit) => (
        <LimitBar key={limit.name} limit={limit} />
      ))}
    </div>
  );
}
