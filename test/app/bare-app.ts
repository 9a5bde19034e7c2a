// Apart from its test fixture, so that plain scripts can use it too.
import type { Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import type { Settings } from '../../src/protocol/engines.ts';
import type { Method } from '../../src/protocol/methods.ts';
import type { Row } from '../../src/protocol/rows.ts';
import type { World } from '../bare-world.ts';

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
