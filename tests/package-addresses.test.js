import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { CODE_BYTES, toDistances, toPositions } from '../agentkit-cli/executable/addresses.ts';

const cut = (bytes, at) => [bytes.subarray(0, at), bytes.subarray(at)];
const codeLike = fc
  .array(fc.oneof(fc.constantFrom(0xe8, 0x8d, 0x8b, 0x83, 0xff, 0x05, 0x00, 0x03, 0xfc, 0x3f, 0xc0), fc.nat(255)), {
    maxLength: 200,
    size: 'max',
  })
  .map((bytes) => Buffer.from(bytes));

test('calls to one function come to look alike', async () => {
  const calls = Buffer.from('e8fb000000e8f6000000e8f100000090', 'hex');
  expect((await buffer(toPositions([calls]))).toString('hex')).toBe('e8fc000000e8fc000000e8fc00000090');
});

test('any bytes come back as they were, however they are cut into chunks', async () => {
  await fc.assert(
    fc.property(codeLike, fc.nat(200), fc.nat(200), async (bytes, going, coming) => {
      const packed = await buffer(toPositions(cut(bytes, going)));
      expect((await buffer(toDistances(cut(packed, coming)))).equals(bytes)).toBe(true);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('what follows the code is left alone, and a chunk may end on either side of that line', async () => {
  const bytes = Buffer.alloc(CODE_BYTES + 100).fill('e800000000', CODE_BYTES - 102, undefined, 'hex');
  const packed = await buffer(toPositions(cut(bytes, CODE_BYTES + 50)));
  expect(packed.equals(bytes)).toBe(false);
  expect(packed.subarray(CODE_BYTES + 5).equals(bytes.subarray(CODE_BYTES + 5))).toBe(true);
  for (const at of [CODE_BYTES - 3, CODE_BYTES]) {
    expect((await buffer(toDistances(cut(packed, at)))).equals(bytes)).toBe(true);
  }
});
