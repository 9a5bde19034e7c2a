import type { Browser } from 'playwright-core';
import { expect } from 'vitest';
import { NO_CHROMIUM, withChromium } from '../../scripted/browser.ts';
import { findChromium } from '../../src/platform/app-window.ts';
import { test as base } from '../world.ts';
import { App } from './bare-app.ts';

export { App };

export const HAS_NO_CHROMIUM = !findChromium() && process.env.CI !== 'true';

/** A test with a window of its own. An error in the page, or a breach of its policy, fails it. */
export const test = base.extend<{ chromium: Browser | undefined; browser: Browser; app: App }>({
  chromium: [
    ({}, use) => (HAS_NO_CHROMIUM ? use(undefined) : withChromium(use)),
    { scope: 'file' },
  ],
  browser: ({ chromium, skip }, use) => (chromium ? use(chromium) : skip(NO_CHROMIUM)),
  app: async ({ browser, world }, use) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const errors: string[] = [];
    page.setDefaultTimeout(30_000);
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (line) => {
      if (line.text().includes('Content Security Policy')) errors.push(line.text());
    });
    await use(new App(page, world));
    await page.close();
    expect(errors).toEqual([]);
  },
});
