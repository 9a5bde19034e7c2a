import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../world.ts';

test('the app is generated into native projects, and exported for a static host', async ({
  world,
}) => {
  const read = (path: string) => readFileSync(join(world.home, path), 'utf8');
  execFileSync(
    process.execPath,
    [join(import.meta.dirname, '../../scripts/mobile.ts'), join(world.home, 'mobile')],
    { env: world.env },
  );
  await world.cli('export-app', '../site');

  for (const folder of [
    'mobile/ios/App/App/public',
    'mobile/android/app/src/main/assets/public',
    'site',
  ]) {
    expect(read(`${folder}/index.html`)).toContain('Content-Security-Policy');
  }
  expect(read('mobile/ios/App/App/Info.plist')).toContain('NSCameraUsageDescription');
});
