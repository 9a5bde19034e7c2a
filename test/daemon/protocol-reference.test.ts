import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PAGE, withReference } from '../../scripts/protocol-reference.ts';

test('docs/protocol.md describes the protocol as it is', () => {
  const page = readFileSync(PAGE, 'utf8');
  expect(page, 'The page is stale. Run `npm run docs`.').toBe(withReference(page));
});
