import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { lexBlocks, noBlocks } from '../../src/ui/markdown/blocks.ts';

const fragment = fc.constantFrom(
  'text',
  '\n',
  '\n\n',
  '\r\n',
  '# ',
  '- ',
  '1. ',
  '> ',
  '  ',
  '```',
  '---',
  '**',
  '<div>',
  '| a | b |\n',
  '|---|---|\n',
  '[a]',
  '[a]: /b\n',
);

test('a text read piece by piece has the blocks of the same text read whole', async () => {
  const pieces = fc.array(fragment, { maxLength: 40, size: 'max' });
  await fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 9 }), (fragments, step) => {
      const text = fragments.join('');
      let blocks = noBlocks;
      for (let end = step; end < text.length + step; end += step)
        blocks = lexBlocks(text.slice(0, end), blocks);
      expect(blocks.tokens).toEqual(lexBlocks(text, noBlocks).tokens);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('blocks before the last two are not read again', () => {
  const before = lexBlocks('One\n\nTwo\n\nThr', noBlocks);
  expect(lexBlocks('One\n\nTwo\n\nThree', before).tokens[0]).toBe(before.tokens[0]);
});
