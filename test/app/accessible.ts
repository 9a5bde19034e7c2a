import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';

async function seriousFindings(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run()');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Holds the screen to axe, light and dark. With REINS_SHOTS, it is also saved in that folder. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await seriousFindings(page)).toEqual([]);
    const name = `${Date.now()}-${page.viewportSize()?.width}-${colorScheme}.png`;
    if (process.env.REINS_SHOTS)
      await page.screenshot({ path: `${process.env.REINS_SHOTS}/${name}` });
  }
}
