import { parse } from 'node:querystring';
import { isUtf8Text } from '../../client/os/is-text.ts';
import { UserError } from '../../domain/errors.ts';
import { NOT_TEXT } from '../body.ts';

/** A name that comes more than once has a list. */
export type Fields = Record<string, unknown>;

/** Percent escapes stand for bytes in the request's charset, which need not be UTF-8. */
export function urlEncodedFields(text: string, charset: string): Fields {
  const decode = (escaped: string): string => {
    const decoder = new TextDecoder(charset, { fatal: true });
    return escaped.replace(/(?:%[\da-f]{2})+/gi, (run) => decoder.decode(Buffer.from(run.replaceAll('%', ''), 'hex')));
  };
  // Tried on the whole first, since `parse` hides a decoder's errors.
  try {
    decode(text);
  } catch {
    throw new UserError(NOT_TEXT);
  }
  return parse(text, '&', '=', { maxKeys: 0, decodeURIComponent: decode });
}

export async function multipartFields(raw: Buffer, contentType: string): Promise<Fields> {
  const form = await new Response(raw, { headers: { 'content-type': contentType } }).formData().catch(() => {
    throw new UserError('The body is not a valid multipart form. Check the boundary in its Content-Type.');
  });
  const lists = new Map<string, unknown[]>();
  for (const [name, value] of form) {
    const list = lists.get(name) ?? [];
    list.push(typeof value === 'string' ? value : await describeFile(value));
    lists.set(name, list);
  }
  return Object.fromEntries([...lists].map(([name, list]) => [name, list.length > 1 ? list : list[0]]));
}

async function describeFile(file: File): Promise<object> {
  const bytes = Buffer.from(await file.arrayBuffer());
  const content = isUtf8Text(bytes) ? { text: bytes.toString() } : { omitted: 'It is not UTF-8 text.' };
  return { filename: file.name, bytes: file.size, ...content };
}
