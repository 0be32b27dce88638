import { once } from 'node:events';
import type { Response } from 'express';

const KEEP_ALIVE_MS = 15_000;

export interface StreamedEvent {
  id?: number;
  data: unknown;
}

/** Aborts when the caller has gone. */
export function whileConnected(response: Response): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once('close', () => gone.abort());
  return gone.signal;
}

/** Sends server-sent events until they run out or the caller goes. */
export async function streamEvents(
  response: Response,
  events: (signal: AbortSignal) => AsyncIterable<StreamedEvent>,
): Promise<void> {
  const signal = whileConnected(response);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).flushHeaders();
  const keepAlive = setInterval(() => response.write(':\n\n'), KEEP_ALIVE_MS);
  try {
    for await (const { id, data } of events(signal)) {
      const frame = `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;
      if (!response.write(frame)) await once(response, 'drain', { signal });
    }
  } finally {
    clearInterval(keepAlive);
    response.end();
  }
}
