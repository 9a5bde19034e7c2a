import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeLosslessly, encodeLosslessly } from '../../src/platform/lossless-text.ts';

test('any bytes come back from JSON as they were', async () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: 'binary', maxLength: 2 }).map((text) => Buffer.from(text)),
  );
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = Buffer.concat(pieces);
      const sent = JSON.parse(JSON.stringify(decodeLosslessly(bytes)));
      expect(encodeLosslessly(sent)).toEqual(bytes);
    }),
  );
});

test('characters beside a stray byte stay readable', () => {
  const bytes = Buffer.concat([Buffer.from('ü💀'), Buffer.of(0xe9), Buffer.from('.txt')]);
  expect(decodeLosslessly(bytes)).toBe('ü💀\udce9.txt');
});
