import { on } from 'node:events';
import { watch } from 'node:fs';
import { dirname } from 'node:path';
import type { Draft } from '../../domain/run/draft.ts';
import type { Run, RunEvent } from '../../domain/run/events.ts';
import { endOf } from '../../domain/run/summary.ts';
import { readJson } from '../os/json-file.ts';
import type { RunStore } from './store.ts';

/** A run's events, past and to come, up to its end, whichever process writes them. Throws when `signal` aborts. */
export async function* followRun(store: RunStore, id: string, signal?: AbortSignal): AsyncGenerator<RunEvent> {
  signal?.throwIfAborted();
  const watcher = watch(store.logPath(id));
  const changes = on(watcher, 'change', { signal });
  try {
    for (const newEvents = store.watchEvents(id); ; await changes.next()) {
      for (const event of newEvents()) {
        yield event;
        if (event.type === 'end') return;
      }
    }
  } finally {
    watcher.close();
    await changes.return?.();
  }
}

/** What the model is writing in a run, each time that it grows. Ends only by throwing, when `signal` aborts. */
export async function* followDraft(store: RunStore, id: string, signal: AbortSignal): AsyncGenerator<Draft> {
  const path = store.draftPath(id);
  signal.throwIfAborted();
  const changes = on(watch(dirname(path), { signal }), 'change', { signal });
  for (let last: Draft | undefined; ; await changes.next()) {
    const draft = readJson<Draft>(path);
    if (draft && draft.text !== last?.text) yield draft;
    last = draft;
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
