#!/usr/bin/env node
// Plain JavaScript, because this runs on whichever Node the person has.
import { existsSync } from 'node:fs';
import module from 'node:module';

const cli = new URL('../dist/cli.js', import.meta.url);

if (!existsSync(cli)) {
  console.error('Reins is not built yet. Run `npm run build` in its folder.');
  process.exitCode = 1;
} else if (Number.parseInt(process.versions.node, 10) >= 24) {
  module.enableCompileCache();
  await import(cli.href);
} else {
  const { handOver } = await import('./carried-node.js');
  handOver(process.argv.slice(1));
}
