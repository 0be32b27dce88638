import { promisify } from 'node:util';
import express, { type Request, type Response } from 'express';
import { messageOf, UserError } from '../../domain/errors.ts';
import { MAX_INPUT_BYTES } from '../../domain/run/events.ts';
import { requireText } from '../body.ts';
import { compactJson, parseWithNumbersAsText } from '../exact-json.ts';
import { type Fields, multipartFields, urlEncodedFields } from './form.ts';

export interface Payload {
  /** For the model. */
  text: string;
  /** For `filter` and `key`. */
  data: unknown;
}

interface Body {
  /** As they were signed. */
  raw: Buffer;
  /** The one that the request names, or UTF-8. */
  charset: string;
  text: string;
}

export async function readBody(request: Request, response: Response): Promise<Body> {
  let sent: Omit<Body, 'text'> = { raw: Buffer.alloc(0), charset: 'utf-8' };
  const verify = (_request: unknown, _response: unknown, raw: Buffer, charset: string): void => {
    sent = { raw, charset };
  };
  await promisify(express.text({ limit: MAX_INPUT_BYTES, type: () => true, verify }))(request, response);
  return { ...sent, text: request.body ?? '' };
}

/** JSON and forms become compact JSON, and the rest stays as it is. */
export async function payloadOf(request: Request, { raw, charset, text }: Body): Promise<Payload> {
  if (text.trim() === '') return { text: '{}', data: {} };
  if (request.is('multipart/form-data'))
    return formPayload(await multipartFields(raw, request.get('content-type') ?? ''));
  requireText(raw, charset);
  try {
    return jsonPayload(text);
  } catch (error) {
    if (request.is(['json', '+json']))
      throw new UserError(`The body is not valid JSON: ${messageOf(error)}. Correct it, or send it as text/plain.`);
  }
  // `curl -d` labels any text as a form.
  if (!request.is('urlencoded') || !/^[^\s=]+=\S*$/.test(text.trim())) return { text, data: undefined };
  return formPayload(urlEncodedFields(text.trim(), charset));
}

function formPayload(fields: Fields): Payload {
  // GitHub and Slack wrap their JSON in a form with this one field.
  if (Object.keys(fields).join() === 'payload' && typeof fields.payload === 'string') {
    try {
      return jsonPayload(fields.payload);
    } catch {}
  }
  return { text: JSON.stringify(fields), data: fields };
}

function jsonPayload(json: string): Payload {
  JSON.parse(json);
  return { text: compactJson(json), data: parseWithNumbersAsText(json) };
}
