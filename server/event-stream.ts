import { once } from 'node:events';
import type { Response } from 'express';

const KEEP_ALIVE_MS = 15_000;

export interface StreamedEvent {
  id?: number;
  data: unknown;
}

export type EventSource = (signal: AbortSignal) => AsyncIterable<StreamedEvent>;

/** Aborts when the caller has gone. */
export function whileConnected(response: Response): AbortSignal {
  const gone = new AbortController();
  if (response.destroyed) gone.abort();
  response.once('close', () => gone.abort());
  return gone.signal;
}

/** Sends the server-sent events of all the sources, until one of them runs out or the caller goes. */
export async function streamEvents(response: Response, ...sources: EventSource[]): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, whileConnected(response)]);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).flushHeaders();
  const keepAlive = setInterval(() => response.write(':\n\n'), KEEP_ALIVE_MS);
  const forward = async (events: EventSource): Promise<void> => {
    for await (const { id, data } of events(signal)) {
      signal.throwIfAborted();
      const frame = `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;
      if (!response.write(frame)) await once(response, 'drain', { signal });
    }
  };
  try {
    await Promise.race(sources.map(forward));
  } finally {
    over.abort();
    clearInterval(keepAlive);
    response.end();
  }
}
