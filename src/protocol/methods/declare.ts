import * as z from 'zod';
import type { Permission } from '../devices.ts';

interface Declaration {
  does: string;
  needs: Permission;
  /** A guest may call it without naming their session. */
  sessionless?: true;
  params: z.ZodType;
  result: z.ZodType;
}

export const query = <D extends Declaration>(method: D): D & { mutates: boolean } => ({
  ...method,
  mutates: false,
});
/** A repeat of a mutation's request id gets the first result. */
export const mutation = <D extends Declaration>(method: D): D & { mutates: boolean } => ({
  ...method,
  mutates: true,
});

export const Nothing = z.strictObject({});
export const Path = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'must not hold a NUL character');
export const InSession = z.strictObject({ sessionId: z.string() });
/** A mutation whose request id is kept on disk, so that one cut short by a crash is not done again. */
export const unrepeatable = <D extends Declaration>(
  method: D,
): D & { mutates: boolean; durable: true } => ({ ...mutation(method), durable: true });
