import { parse as parseForm } from 'node:querystring';
import { promisify } from 'node:util';
import express, { type Request, type Response } from 'express';
import { messageOf, UserError } from '../../domain/errors.ts';
import { MAX_INPUT_BYTES } from '../../domain/run/events.ts';

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\s+|-?\d[\d.eE+-]*/g;

export interface Payload {
  /** For the model. */
  text: string;
  /** For `filter` and `key`. */
  data: unknown;
}

/** The bytes as they were signed, and their text in the charset that the request names. */
export async function readBody(request: Request, response: Response): Promise<{ raw: Buffer; text: string }> {
  let raw: Buffer = Buffer.alloc(0);
  const verify = (_request: unknown, _response: unknown, bytes: Buffer): void => {
    raw = bytes;
  };
  await promisify(express.text({ limit: MAX_INPUT_BYTES, type: () => true, verify }))(request, response);
  return { raw, text: request.body ?? '' };
}

/** JSON and forms become compact JSON, and the rest stays as it is. */
export function payloadOf(request: Request, text: string): Payload {
  if (text.trim() === '') return { text: '{}', data: {} };
  try {
    return jsonPayload(text);
  } catch (error) {
    if (request.is(['json', '+json'])) throw new UserError(`The body is not valid JSON: ${messageOf(error)}`);
  }
  // `curl -d` labels any text as a form.
  if (!request.is('urlencoded') || !/^[^\s=]+=\S*$/.test(text.trim())) return { text, data: undefined };
  const fields = parseForm(text.trim(), '&', '=', { maxKeys: 0 });
  // GitHub and Slack wrap their JSON in a form with this one field.
  if (Object.keys(fields).join() === 'payload' && typeof fields.payload === 'string') {
    try {
      return jsonPayload(fields.payload);
    } catch {}
  }
  return { text: JSON.stringify(fields), data: fields };
}

/** Numbers keep their digits: as a JavaScript number, a 64-bit id would turn into its neighbour's. */
function jsonPayload(json: string): Payload {
  JSON.parse(json);
  const text = json.replace(JSON_TOKEN, (token) =>
    token.includes('\\') ? JSON.stringify(JSON.parse(token)) : token.trim(),
  );
  return { text, data: JSON.parse(text.replace(JSON_TOKEN, (token) => (token[0] === '"' ? token : `"${token}"`))) };
}
