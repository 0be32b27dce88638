import { createParser } from 'eventsource-parser';
import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';
import { ApiError, send } from './api.ts';

/** The server writes at least every 15 s, so a longer silence is a connection that died unnoticed. */
const SILENCE_MS = 35_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

export interface StreamHandlers<Event> {
  /** The events that arrived together. */
  onEvents(events: Event[]): void;
  onOpen?(): void;
  onLost?(): void;
}

/**
 * Follows server-sent events, and reconnects until the server answers 204 or refuses.
 * A browser allows six connections to a server over all its tabs, so a hidden tab lets go of its streams, and a page
 * should hold at most one beside the shell's. Events with ids resume where they left off, and start over with a new mount.
 */
export function useEventStream<Event>(path: string | undefined, handlers: StreamHandlers<Event>): void {
  const latest = useEffectEvent(() => handlers);
  useEffect(() => {
    if (path === undefined) return;
    const position = { lastId: '' };
    let following = new AbortController();
    const followWhileVisible = (): void => {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(path, position, () => latest(), following.signal);
    };
    followWhileVisible();
    document.addEventListener('visibilitychange', followWhileVisible);
    return () => {
      document.removeEventListener('visibilitychange', followWhileVisible);
      following.abort();
    };
  }, [path]);
}

export function useIsVisible(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => !document.hidden);
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}

async function follow<Event>(
  path: string,
  position: { lastId: string },
  handlers: () => StreamHandlers<Event>,
  stopped: AbortSignal,
): Promise<void> {
  for (let delay = FIRST_RETRY_MS; !stopped.aborted; delay = Math.min(delay * 2, LONGEST_RETRY_MS)) {
    const silent = new AbortController();
    let watchdog = setTimeout(() => silent.abort(), SILENCE_MS);
    try {
      const { status, body } = await send(path, {
        signal: AbortSignal.any([stopped, silent.signal]),
        headers: position.lastId ? { 'last-event-id': position.lastId } : {},
        cache: 'no-store',
      });
      if (status === 204 || !body) return;
      delay = FIRST_RETRY_MS;
      handlers().onOpen?.();
      const events: Event[] = [];
      const parser = createParser({
        onEvent({ id, data }) {
          position.lastId = id ?? position.lastId;
          events.push(JSON.parse(data));
        },
      });
      const write = (text: string): void => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => silent.abort(), SILENCE_MS);
        parser.feed(text);
        if (events.length > 0) handlers().onEvents(events.splice(0));
      };
      await body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
    } catch (error) {
      if (stopped.aborted || (error instanceof ApiError && !error.passing)) return;
      handlers().onLost?.();
    } finally {
      clearTimeout(watchdog);
    }
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}
