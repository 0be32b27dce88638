import { statSync } from 'node:fs';
import * as z from 'zod';
import type { RunStore } from '../../client/runs/store.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { timedCalls } from '../../domain/triggers/authorship.ts';

/** The runs that can have made a change which a watcher has yet to judge: those in `ids`, and all after `newest`. */
export const recentRuns = z.object({ ids: z.array(z.string()), newest: z.string().optional() });
export type RecentRuns = z.output<typeof recentRuns>;

/** What a watcher needs of a run's log, as of that log's size. */
export type RunNotes = Map<string, { size: number; endedAt: number; calls: ReturnType<typeof timedCalls> }>;

export function runsOpenNow(store: RunStore): RecentRuns {
  return { newest: store.list({ limit: 1 }).runs[0]?.id, ids: store.openIds() };
}

/** Adds the runs that any process has accepted since, and drops those that ended before `horizon`. Keeps `notes` to match. */
export function updateRecent(store: RunStore, recent: RecentRuns, horizon: number, notes: RunNotes): RecentRuns {
  const arrived = Array.from(acceptedAfter(store, recent.newest));
  for (const id of new Set([...recent.ids, ...arrived])) {
    // Most of a long backlog has not moved, and is not read again.
    const size = statSync(store.logPath(id), { throwIfNoEntry: false })?.size ?? 0;
    if (notes.get(id)?.size !== size) notes.set(id, { size, ...notesOn(store, id) });
    if ((notes.get(id)?.endedAt ?? 0) < horizon) notes.delete(id);
  }
  return { ids: [...notes.keys()], newest: arrived[0] ?? recent.newest };
}

function notesOn(store: RunStore, id: string): { endedAt: number; calls: ReturnType<typeof timedCalls> } {
  const history = store.find(id);
  if (!history) return { endedAt: 0, calls: [] };
  const [end] = eventsOf(history, 'end');
  return { endedAt: end ? Date.parse(end.t) : Number.POSITIVE_INFINITY, calls: timedCalls(history) };
}

/** Newest first. */
function* acceptedAfter(store: RunStore, known: string | undefined): Generator<string> {
  for (let cursor: number | undefined, limit = 1; ; limit = 20) {
    const page = store.list({ limit, cursor });
    for (const { id } of page.runs) {
      if (id === known) return;
      yield id;
    }
    if (page.next === undefined) return;
    cursor = page.next;
  }
}
