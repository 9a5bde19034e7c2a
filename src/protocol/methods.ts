import type * as z from 'zod';
import { accountMethods } from './methods/accounts.ts';
import { computerMethods } from './methods/computer.ts';
import { gitMethods } from './methods/git.ts';
import { messageMethods } from './methods/messages.ts';
import { remoteMethods } from './methods/remote.ts';
import { sessionMethods } from './methods/sessions.ts';
import { timelineMethods } from './methods/timeline.ts';
import { toolMethods } from './methods/tools.ts';
import { workbenchMethods } from './methods/workbench.ts';

/** Validation, authorisation, retries, the typed client and the reference all derive from this. */
export const methods = {
  ...computerMethods,
  ...sessionMethods,
  ...messageMethods,
  ...timelineMethods,
  ...workbenchMethods,
  ...gitMethods,
  ...accountMethods,
  ...toolMethods,
  ...remoteMethods,
} as const;

export type Method = keyof typeof methods;
export type Params<M extends Method> = z.infer<(typeof methods)[M]['params']>;
export type Result<M extends Method> = z.infer<(typeof methods)[M]['result']>;
