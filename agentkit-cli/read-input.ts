import { isUtf8Text } from '../client/os/is-text.ts';
import { UserError } from '../domain/errors.ts';
import { MAX_INPUT_BYTES } from '../domain/run/events.ts';

/** Reads stdin, but only far enough past the limit for the input to be refused. */
export async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > 2 * MAX_INPUT_BYTES) break;
  }
  const bytes = Buffer.concat(chunks);
  if (size <= MAX_INPUT_BYTES && !isUtf8Text(bytes)) {
    throw new UserError('The input is not UTF-8 text. Convert it first, as with "iconv -f UTF-16 -t UTF-8".');
  }
  return new TextDecoder().decode(bytes);
}
