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
  const form = await readForm(raw, contentType);
  if (hasUnreadableText(form)) {
    // The sender may have written U+FFFD itself. Any that is left without those is the decoder's.
    const without = Buffer.from(raw.toString('latin1').replaceAll('\xEF\xBF\xBD', '?'), 'latin1');
    if (hasUnreadableText(await readForm(without, contentType)))
      throw new UserError("A name or a text field of the form is not UTF-8 text. Send the form's text as UTF-8.");
  }
  const lists = new Map<string, unknown[]>();
  for (const [name, value] of form) {
    lists.getOrInsert(name, []).push(typeof value === 'string' ? value : await describeFile(value));
  }
  return Object.fromEntries([...lists].map(([name, list]) => [name, list.length > 1 ? list : list[0]]));
}

function readForm(raw: Buffer, contentType: string): Promise<FormData> {
  return new Response(raw, { headers: { 'content-type': contentType } }).formData().catch(() => {
    throw new UserError('The body is not a valid multipart form. Check the boundary in its Content-Type.');
  });
}

function hasUnreadableText(form: FormData): boolean {
  const texts = [...form].flatMap(([name, value]) => [name, typeof value === 'string' ? value : value.name]);
  return texts.some((text) => text.includes('\uFFFD') || text.includes('\0'));
}

async function describeFile(file: File): Promise<object> {
  const bytes = Buffer.from(await file.arrayBuffer());
  const content = isUtf8Text(bytes) ? { text: bytes.toString() } : { omitted: 'It is not UTF-8 text.' };
  return { filename: file.name, bytes: file.size, ...content };
}
