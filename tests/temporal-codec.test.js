import { randomBytes } from 'node:crypto';
import { defaultPayloadConverter } from '@temporalio/common';
import * as fc from 'fast-check';
import { createCodec } from '../client/temporal/codec.ts';

const codec = createCodec(randomBytes(32));
const seal = async (value, by = codec) => (await by.encode([defaultPayloadConverter.toPayload(value)]))[0];
const read = async (payload) => defaultPayloadConverter.fromPayload((await codec.decode([payload]))[0]);

test('any value comes back as it went in', async () => {
  const values = fc.oneof(fc.jsonValue(), fc.string({ unit: 'grapheme' }), fc.constant(undefined));
  await fc.assert(
    fc.property(values, async (value) => {
      expect(JSON.stringify(await read(await seal(value)))).toBe(JSON.stringify(value));
    }),
  );
});

test('the same value never encrypts to the same bytes', async () => {
  expect((await seal('yes')).data).not.toEqual((await seal('yes')).data);
});

test('a payload with any byte changed, or cut short anywhere, reads as null', async () => {
  const { metadata, data } = await seal({ approve: true });
  for (const index of data.keys()) {
    expect(await read({ metadata, data: data.map((byte, at) => (at === index ? byte ^ 1 : byte)) })).toBeNull();
    expect(await read({ metadata, data: data.subarray(0, index) })).toBeNull();
  }
});

test("a plain payload, an empty one and another key's read as null", async () => {
  expect(await read(defaultPayloadConverter.toPayload({ approve: true }))).toBeNull();
  expect(await read({})).toBeNull();
  expect(await read(await seal('yes', createCodec(randomBytes(32))))).toBeNull();
});
