import { hash } from 'node:crypto';

export const SEED = process.env.REINS_SEED ?? '1';

/** Numbers from 0 up to 1. The same name gives the same ones. */
export function seeded(name: string) {
  let drawn = 0;
  return () => hash('sha256', `${name}/${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
}

export function pick<T>(choices: readonly T[], random: () => number) {
  return choices[Math.floor(random() * choices.length)];
}
