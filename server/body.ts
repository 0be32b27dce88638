import type { IncomingMessage } from 'node:http';
import express, { type RequestHandler } from 'express';
import iconv from 'iconv-lite';
import { isUtf8Text } from '../client/os/is-text.ts';
import { MAX_INPUT_BYTES } from '../domain/run/events.ts';
import { HttpError } from './errors.ts';

export const NOT_TEXT =
  'The body is not UTF-8 text. Send it as UTF-8, or name its charset in Content-Type or its compression in Content-Encoding.';

const sent = new WeakMap<IncomingMessage, { bytes: Buffer; charset: string }>();

/** Whatever its Content-Type: `curl -d` labels JSON as a form, and ignoring that body would start an empty run. */
export const jsonBody: RequestHandler = express.json({
  limit: MAX_INPUT_BYTES,
  type: () => true,
  verify(request, _response, bytes, charset) {
    requireText(bytes, charset);
    sent.set(request, { bytes, charset });
  },
});

/** The text that `jsonBody` parsed. */
export function jsonTextOf(request: IncomingMessage): string {
  const body = sent.get(request);
  return body ? iconv.decode(body.bytes, body.charset) : '{}';
}

/** The decoder would put U+FFFD in place of what it cannot read, and nobody would know. */
export function requireText(bytes: Buffer, charset: string): void {
  if (/^utf-?8$/.test(charset) && !isUtf8Text(bytes)) throw new HttpError(400, NOT_TEXT);
}
