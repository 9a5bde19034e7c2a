import type { Browser, Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import { NO_CHROMIUM, withChromium } from '../../scripted/browser.ts';
import { findChromium } from '../../src/platform/app-window.ts';
import type { Settings } from '../../src/protocol/engines.ts';
import type { Method } from '../../src/protocol/methods.ts';
import type { Row } from '../../src/protocol/rows.ts';
import { test as base, type World } from '../world.ts';

/** The app in one window, as a person finds things in it. */
export class App {
  readonly page: Page;
  readonly composer: Locator;
  readonly timeline: Locator;
  readonly approval: Locator;
  readonly queue: Locator;
  readonly panel: Locator;
  readonly #world: World;

  constructor(page: Page, world: World) {
    this.page = page;
    this.#world = world;
    this.composer = page.getByRole('textbox', { name: 'Message', exact: true });
    this.timeline = page.getByRole('region', { name: 'Conversation' });
    this.approval = page.getByRole('region', { name: 'Approval' });
    this.queue = page.getByRole('region', { name: 'Queue' });
    this.panel = page.getByRole('complementary');
  }

  /** Opens the window as `reins` does, starting the daemon if need be. */
  async open({ path = '/', cwd }: { path?: string; cwd?: string } = {}) {
    if (!this.#world.daemon) await this.#world.start();
    const url = new URL((await this.#world.call('daemon.link', { cwd })).url);
    url.pathname = path;
    await this.page.goto(url.href);
  }

  openNew() {
    return this.open({ cwd: this.#world.project });
  }

  async openSession({
    engine = 'codex',
    ...settings
  }: Partial<Settings> & { engine?: string } = {}) {
    const session = await this.#world.session(engine, settings);
    await this.open({ path: `/session/${session.sessionId}` });
    await this.page.getByText('No messages yet.').waitFor();
    return session;
  }

  async send(text: string, key = 'Enter') {
    await this.composer.fill(text);
    await this.composer.press(key);
  }

  row(kind: Row['kind']) {
    return this.timeline.locator(`[data-kind=${kind}]`);
  }

  readonly rowIds = () =>
    this.timeline
      .locator('[data-row-id]')
      .evaluateAll((rows) => rows.map((row) => row.dataset.rowId));

  /** Waits for an answer with this text, and for the end of the run. */
  async answered(text: string) {
    await this.row('assistant').getByText(text).waitFor();
    await this.timeline.getByText('Working', { exact: true }).waitFor({ state: 'detached' });
  }

  /** Waits until the element is on screen with nothing over it, without scrolling to it. */
  async inView(locator: Locator) {
    const isOnTop = (element: Element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    };
    await expect.poll(() => locator.evaluate(isOnTop)).toBe(true);
  }

  /** From the next page load on, keeps calls of one method from the daemon until `release`. */
  async holdCalls(method: Method) {
    const [asked, released] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    await this.page.routeWebSocket(/\/rpc$/, (socket) => {
      const daemon = socket.connectToServer();
      socket.onMessage((frame) => {
        if (JSON.parse(String(frame)).method !== method) return daemon.send(frame);
        asked.resolve();
        void released.promise.then(() => daemon.send(frame));
      });
    });
    return { asked: asked.promise, release: released.resolve };
  }
}

const skipped = !findChromium() && process.env.CI !== 'true';

/** A test with a window of its own. An error in the page, or a breach of its policy, fails it. */
export const test = base.extend<{ chromium: Browser | undefined; browser: Browser; app: App }>({
  chromium: [({}, use) => (skipped ? use(undefined) : withChromium(use)), { scope: 'file' }],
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
