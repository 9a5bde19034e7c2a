/** A headless Chromium that knows nothing of the person's home folder or environment. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { findChromium } from '../src/platform/app-window.ts';
import { inherited } from './environment.ts';

const installs: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'brew install --cask google-chrome',
  win32: 'winget install Google.Chrome',
};

export const NO_CHROMIUM = `Chromium is missing. Install it: ${installs[process.platform] ?? 'sudo apt-get install chromium'}`;

export async function withChromium(work: (browser: Browser) => Promise<void>): Promise<void> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  const home = mkdtempSync(join(tmpdir(), 'reins-browser-'));
  const env = { ...inherited(['PATH', 'SystemRoot']), HOME: home, USERPROFILE: home };
  const browser = await chromium.launch({ executablePath, env });
  try {
    await work(browser);
  } finally {
    await browser.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
