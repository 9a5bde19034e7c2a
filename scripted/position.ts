/**
 * The model keeps no state for a session. Each id it hands out says where the script goes on, and
 * the engine sends those ids back in its history, also after a crash, a resume or a fork.
 */
import { randomBytes } from 'node:crypto';

export interface Position {
  reply: number;
  step: number;
  /** The calls that this step depends on have been made. */
  prepared: boolean;
}

export function startOf(reply: number): Position {
  return { reply, step: 0, prepared: false };
}

export function newId(prefix: string, { reply, step, prepared }: Position): string {
  return `${prefix}_${randomBytes(8).toString('hex')}r${reply}s${step}${prepared ? 'p' : ''}`;
}

export function positionIn(id: string | undefined): Position | undefined {
  const match = id?.match(/_[\da-f]{16}r(\d+)s(\d+)(p?)$/);
  if (!match) return undefined;
  return { reply: Number(match[1]), step: Number(match[2]), prepared: match[3] === 'p' };
}
