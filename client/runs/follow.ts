import { on } from 'node:events';
import { watch } from 'node:fs';
import type { Run, RunEvent } from '../../domain/run/events.ts';
import { endOf } from '../../domain/run/summary.ts';
import { readLines } from '../os/json-lines.ts';
import type { RunStore } from './store.ts';

/** A run's events, past and to come, up to its end, whichever process writes them. Throws when `signal` aborts. */
export async function* followRun(store: RunStore, id: string, signal?: AbortSignal): AsyncGenerator<RunEvent> {
  const path = store.logPath(id);
  signal?.throwIfAborted();
  const watcher = watch(path);
  const changes = on(watcher, 'change', { signal });
  try {
    for (let offset = 0; ; await changes.next()) {
      const { records, next } = readLines<RunEvent>(path, offset);
      offset = next;
      for (const event of records) {
        yield event;
        if (event.type === 'end') return;
      }
    }
  } finally {
    watcher.close();
    await changes.return?.();
  }
}

export async function runResult(
  store: RunStore,
  id: string,
  { signal, onEvent }: { signal?: AbortSignal; onEvent?: (event: RunEvent) => void } = {},
): Promise<Run> {
  for await (const event of followRun(store, id, signal)) {
    onEvent?.(event);
    const run = endOf([event]);
    if (run) return run;
  }
  throw new Error(`The log of run ${id} stopped before its end.`);
}
