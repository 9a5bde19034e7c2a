/** What the benchmarks share: timing, and printing a figure as its median and range. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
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

/** How long each of a stream of small requests took while `work` went on. */
export async function waitsDuring(world: World, work: () => Promise<unknown>): Promise<number[]> {
  const waits: number[] = [];
  const done = new AbortController();
  async function ask(): Promise<void> {
    for (; !done.signal.aborted; await sleep(5))
      waits.push(await timed(() => world.call('daemon.status', {})));
  }
  await Promise.all([ask(), work().finally(() => done.abort())]);
  return waits;
}

/** In MiB, after a collection. */
export async function heapOf(page: Page): Promise<number> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('HeapProfiler.collectGarbage');
  const { usedSize } = await devtools.send('Runtime.getHeapUsage');
  await devtools.detach();
  return usedSize / 2 ** 20;
}

/** The page's longest task since the last call. Under 50 ms, the browser reports none. */
export function longestTask(page: Page): Promise<number> {
  return page.evaluate(() => {
    const seen = window as { longestTask?: number };
    if (seen.longestTask === undefined) {
      new PerformanceObserver((tasks) => {
        seen.longestTask = Math.max(
          seen.longestTask ?? 0,
          ...tasks.getEntries().map(({ duration }) => duration),
        );
      }).observe({ type: 'longtask' });
    }
    const longest = seen.longestTask ?? 0;
    seen.longestTask = 0;
    return longest;
  });
}

/** Markdown of about this many characters. */
export function prose(length: number): string {
  const section = `${'The cache keeps each **page** until its `epoch` ends. '.repeat(6)}\n\n- Read it\n- Drop it\n\n`;
  return section.repeat(Math.ceil(length / section.length));
}
