/** Tells the demo's story in the built app, and writes the README's picture of it. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { World } from '../test/bare-world.ts';
import { withChromium } from './browser.ts';
import { createSampleProject } from './sample-project.ts';
import { gate, run, say } from './steps.ts';
import { story } from './story.ts';

const world = await World.create();
const { script } = world.model;
const shop = createSampleProject(world.home);
const website = join(world.home, 'website');
mkdirSync(website);

/** Other sessions in each state, for the sidebar. */
async function fillSidebar(): Promise<void> {
  await (await world.session('claude', { cwd: website })).turn('Tidy the pricing page');
  await (await world.session('codex', { cwd: website })).turn('Why is the build slow?');
  await (await world.session('claude', { cwd: shop })).turn('Explain the tax rules');
  const working = await world.session('claude', { cwd: shop });
  await working.send(script('Add gift cards', [say(['On it. ', gate()])]));
  const waiting = await world.session('codex', { cwd: website });
  await waiting.send(script('Publish the docs', [run('npm publish', { escalate: true })]));
  await waiting.approval();
}

try {
  await fillSidebar();
  const session = await world.session('codex', { cwd: shop });
  await session.send(script('Fix the cart discount', ...story(shop, {})));
  await session.approval();

  await withChromium(async (browser) => {
    const page = await browser.newPage({
      viewport: { width: 1440, height: 980 },
      deviceScaleFactor: 1.5,
    });
    await page.goto((await world.call('daemon.link', {})).url);
    await page.getByRole('link', { name: 'Fix the cart discount' }).click();
    await page.locator('[data-kind=edit] a').dispatchEvent('click');
    await page.locator('[data-line=added] [style*=keyword]').first().waitFor();
    await page.getByLabel('Effort').waitFor();
    await page.screenshot({
      path: join(import.meta.dirname, '../docs/screenshot.png'),
      animations: 'disabled',
    });
  });
} finally {
  await world.close();
}
