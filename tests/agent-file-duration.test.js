import * as fc from 'fast-check';
import { parseDuration } from '../domain/duration.ts';

test.each([
  ['30m', 1_800_000],
  [' 30 m ', 1_800_000],
  ['1h30m', 5_400_000],
  ['1h 30m', 5_400_000],
  ['1.5h', 5_400_000],
  ['30d', 2_592_000_000],
  ['0s', 0],
])('%j is %i ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '30', 'm', '500ms', '1M', '-5m', '1,5h', '1h30', '30m1h', '1m1m', '100001d'])(
  '%j is not a duration',
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);

test('the parts of a duration add up', async () => {
  await fc.assert(
    fc.property(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(999), fc.constantFrom('', ' '), (d, h, m, s, gap) => {
      const text = [d, 'd', h, 'h', m, 'm', s, 's'].join(gap);
      expect(parseDuration(text)).toBe((((d * 24 + h) * 60 + m) * 60 + s) * 1000);
    }),
    { seed: 1, numRuns: 200 },
  );
});
