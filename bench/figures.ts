/** What the benchmarks share: timing, and printing a figure as its median and range. */
import { readFileSync } from 'node:fs';
import { World, type WorldOptions } from '../test/bare-world.ts';

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? NaN;
}

/** Measures several times, and prints each figure that `measure` names. */
export async function report(
  title: string,
  runs: number,
  measure: () => Promise<Record<string, number>>,
): Promise<void> {
  const results: Record<string, number>[] = [];
  for (let run = 0; run < runs; run++) results.push(await measure());
  console.log(title);
  for (const name of Object.keys(results[0] ?? {})) {
    const values = results.map((result) => result[name] ?? NaN);
    const [least, median, most] = [0, 0.5, 1].map((share) => percentile(values, share).toFixed(1));
    console.log(
      `  ${name.padEnd(44)}${median?.padStart(9)}${runs > 1 ? `  (${least} to ${most})` : ''}`,
    );
  }
}

export async function inWorld<Result>(
  work: (world: World) => Promise<Result>,
  options?: WorldOptions,
): Promise<Result> {
  const world = await World.create(options);
  try {
    return await work(world);
  } finally {
    await world.close();
  }
}

/** A process's memory in MiB, now or at its peak. Only Linux tells. */
export function memoryOf(pid: number | undefined, which: 'VmRSS' | 'VmHWM'): number {
  if (process.platform !== 'linux') return NaN;
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(String.raw`${which}:\s+(\d+)`).exec(status)?.[1]) / 1024;
}
