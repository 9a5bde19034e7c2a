import type { Browser } from 'playwright-core';
import type { World } from '../world.ts';
import { App } from './bare-app.ts';

/** A touch phone with storage of its own, which has used a link. */
export async function phoneWith(browser: Browser, world: World, link: string, name = 'Pixel') {
  const context = await browser.newContext({
    viewport: { width: 390, height: 844 },
    isMobile: true,
    hasTouch: true,
  });
  world.onClose(() => context.close());
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  await page.goto(link);
  await page.getByLabel('The name that').fill(name);
  await page.getByRole('button', { name: 'Pair', exact: true }).tap();
  await page.waitForURL(/\?on=/);
  return new App(page, world);
}

export async function tapSend(phone: App, text: string) {
  await phone.composer.fill(text);
  await phone.page.getByRole('button', { name: /^Send/ }).tap();
}
