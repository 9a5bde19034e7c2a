/** `npm run bench -- [NAME [ARGUMENT…]]`: runs one benchmark, or all. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const NAMES = [
  'daemon',
  'history',
  'storage',
  'scrolling',
  'load',
  'phone',
  'workbench',
  'relay',
  'leaks',
];
const [name, ...args] = process.argv.slice(2);
if (name && !NAMES.includes(name)) throw new Error(`Name a benchmark: ${NAMES.join(', ')}.`);

for (const one of name ? [name] : NAMES) {
  execFileSync(process.execPath, [join(import.meta.dirname, `${one}.ts`), ...args], {
    stdio: 'inherit',
  });
}
