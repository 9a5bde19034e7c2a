import * as z from 'zod';
import {
  Account,
  AccountKind,
  ApiKey,
  Check,
  SignInStep,
  UsageGroup,
  UsageSum,
} from '../accounts.ts';
import { OperationId } from '../messages.ts';
import { Session } from '../sessions.ts';
import { InSession, mutation, Nothing, Path, query } from './declare.ts';

const OfAccount = z.strictObject({ accountId: z.string() });

export const accountMethods = {
  'account.list': query({
    does: 'Lists the accounts of both engines, with their limits as last reported.',
    needs: 'own',
    params: Nothing,
    result: z.object({ accounts: z.array(Account) }),
  }),
  'account.add': mutation({
    does: 'Adds a sign-in, an API key or a model provider. `folder` is a Claude folder that exists already.',
    needs: 'own',
    params: z.strictObject({
      engine: z.string(),
      kind: AccountKind,
      name: z.string().trim().min(1, 'must not be empty').max(60),
      key: ApiKey.optional(),
      baseUrl: z
        .url({ protocol: /^https?$/, error: 'must start with http:// or https://' })
        .max(2000)
        .optional(),
      model: z.string().trim().min(1).max(200).optional(),
      folder: Path.optional(),
    }),
    result: Account,
  }),
  'account.signIn': mutation({
    does: "Begins the engine's own sign-in. `accounts.changed` follows when Codex's is done.",
    needs: 'own',
    params: OfAccount.extend({ withCode: z.boolean().optional() }),
    result: SignInStep,
  }),
  'account.test': query({
    does: 'Asks a model provider for a few tokens.',
    needs: 'own',
    params: OfAccount,
    result: z.object({ ms: z.number() }),
  }),
  'account.prefer': mutation({
    does: "Makes it the account that a project's new sessions of its engine start with.",
    needs: 'own',
    params: OfAccount.extend({ cwd: Path }),
    result: Nothing,
  }),
  'account.remove': mutation({
    does: 'Removes an account and its key. Its sessions wait until they are given another.',
    needs: 'own',
    params: OfAccount,
    result: Nothing,
  }),
  'session.move': mutation({
    does: 'Moves an idle session to another account of its engine.',
    needs: 'own',
    params: InSession.extend(OfAccount.shape),
    result: Session,
  }),
  'session.retry': mutation({
    does: 'Goes on after a failure: with the held queue, or else with "Continue." After a limit, with both. `at` puts that off until a time, and `null` calls it off.',
    needs: 'own',
    params: InSession.extend({ at: z.number().nullable().optional() }),
    result: Session,
  }),
  'session.handOff': mutation({
    does: 'Starts a linked session on an engine, with a brief of this one and its held queue. It calls no model for that.',
    needs: 'own',
    params: InSession.extend({ engine: z.string(), operationId: OperationId }),
    result: Session,
  }),
  'usage.get': query({
    does: 'Sums the tokens and cost of the last days, terminal sessions included.',
    needs: 'own',
    params: z.strictObject({ by: UsageGroup, days: z.int().min(1).max(10_000) }),
    result: z.object({ rows: z.array(UsageSum) }),
  }),
  'daemon.doctor': query({
    does: 'Checks engines, sign-ins, storage and the relay.',
    needs: 'host',
    params: Nothing,
    result: z.object({ checks: z.array(Check) }),
  }),
} as const;
