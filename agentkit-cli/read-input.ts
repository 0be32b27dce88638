import { text } from 'node:stream/consumers';
import { MAX_INPUT_BYTES } from '../domain/run/events.ts';

/** Reads stdin, but only far enough past the limit for the input to be refused. */
export function readInput(): Promise<string> {
  return text(
    (async function* (): AsyncGenerator<Buffer> {
      let bytes = 0;
      for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
        yield chunk;
        bytes += chunk.length;
        if (bytes > 2 * MAX_INPUT_BYTES) return;
      }
    })(),
  );
}
