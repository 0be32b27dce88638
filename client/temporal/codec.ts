import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Payload, PayloadCodec } from '@temporalio/common';

const CIPHER = 'aes-256-gcm';
const ENCODING = 'binary/encrypted';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/**
 * Encrypts whole payloads. What does not decrypt becomes JSON `null`: anyone on the machine can send a workflow a
 * signal, and an error here would wedge that workflow for good.
 */
export function createCodec(key: Buffer): PayloadCodec {
  return {
    encode: async (payloads) => payloads.map((payload) => encrypt(payload, key)),
    decode: async (payloads) => payloads.map((payload) => decrypt(payload, key) ?? jsonNull()),
  };
}

export function looksEncrypted(payload: Payload | undefined): boolean {
  return Buffer.from(payload?.metadata?.encoding ?? []).toString() === ENCODING;
}

function encrypt(payload: Payload, key: Buffer): Payload {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const plain = pack(payload);
  return {
    metadata: { encoding: Buffer.from(ENCODING) },
    data: Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]),
  };
}

function decrypt(payload: Payload, key: Buffer): Payload | undefined {
  const { data } = payload;
  if (!data || !looksEncrypted(payload)) return undefined;
  try {
    const decipher = createDecipheriv(CIPHER, key, data.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(data.subarray(-TAG_BYTES));
    const plain = Buffer.concat([decipher.update(data.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    return unpack(plain);
  } catch {
    return undefined;
  }
}

/** A line of JSON for the metadata, then the data as it is, so that a payload grows by a constant. */
function pack({ metadata, data }: Payload): Buffer {
  const fields = Object.entries(metadata ?? {}).map(([name, value]) => [name, Buffer.from(value).toString('base64')]);
  return Buffer.concat([Buffer.from(`${JSON.stringify(fields)}\n`), data ?? Buffer.alloc(0)]);
}

function unpack(plain: Buffer): Payload {
  const lineEnd = plain.indexOf('\n');
  const fields: [string, string][] = JSON.parse(plain.toString('utf8', 0, lineEnd));
  return {
    metadata: Object.fromEntries(fields.map(([name, value]) => [name, Buffer.from(value, 'base64')])),
    data: plain.subarray(lineEnd + 1),
  };
}

function jsonNull(): Payload {
  return { metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('null') };
}
