// The released app, found by its own labels, which today's page objects need not keep.
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { expect } from 'vitest';
import type { World } from '../bare-world.ts';

export const ATTACHED_TEXT = 'Notes that were attached';

const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

export class ReleasedApp {
  readonly page: Page;

  /** A browser on the computer itself, with the address that `reins serve` printed. */
  static async signIn(world: World, browser: Browser, link: string) {
    const page = await newPage(world, browser, { viewport: { width: 1440, height: 900 } });
    await page.goto(link);
    return new ReleasedApp(page);
  }

  /** A phone that has used a pairing link, and has stored the app for use offline. */
  static async pair(world: World, browser: Browser, link: string) {
    const page = await newPage(world, browser, PHONE);
    await page.goto(link);
    await page.getByLabel('The name that').fill('Pixel');
    await page.getByRole('button', { name: 'Pair', exact: true }).tap();
    await page.waitForURL(/\?on=/);
    await page.evaluate(() => navigator.serviceWorker.ready);
    return new ReleasedApp(page);
  }

  constructor(page: Page) {
    this.page = page;
  }

  /** Opens a session whose first message has been answered. */
  async openSession(title: string) {
    await this.page.getByRole('link', { name: title }).click();
    await this.page.getByText(`echo: ${title}`).waitFor();
  }

  async sendOffline(text: string) {
    await this.#composer.fill(text);
    await this.page.getByRole('button', { name: /^Send/ }).click();
    await expect.poll(() => this.#storedIn('unsent')).toBe(1);
  }

  async draft(text: string, fileName: string) {
    await this.#composer.fill(text);
    const file = { name: fileName, mimeType: 'text/plain', buffer: Buffer.from(ATTACHED_TEXT) };
    await this.page.locator('input[type=file]').setInputFiles(file);
    await expect.poll(() => this.#storedIn('attachments')).toBe(1);
  }

  get #composer() {
    return this.page.getByRole('textbox', { name: 'Message', exact: true });
  }

  /** A test is quicker than a person to close a tab, so it waits for the browser's disk. */
  #storedIn(table: string) {
    return this.page.evaluate(async (name) => {
      const result = (request: IDBRequest) =>
        new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await result(indexedDB.open('reins'));
      const count = await result(database.transaction(name).objectStore(name).count());
      database.close();
      return count;
    }, table);
  }
}

async function newPage(world: World, browser: Browser, options: BrowserContextOptions) {
  const context = await browser.newContext(options);
  world.onClose(() => context.close());
  context.setDefaultTimeout(30_000);
  return context.newPage();
}
