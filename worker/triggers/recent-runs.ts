import * as z from 'zod';
import type { RunStore } from '../../client/runs/store.ts';
import { eventsOf } from '../../domain/run/events.ts';
import type { RunHistory } from '../../domain/run/summary.ts';

/** The runs that can have made a change which a watcher has yet to judge: those in `ids`, and all after `newest`. */
export const recentRuns = z.object({ ids: z.array(z.string()), newest: z.string().optional() });
export type RecentRuns = z.output<typeof recentRuns>;

export function runsOpenNow(store: RunStore): RecentRuns {
  return { newest: store.list({ limit: 1 }).runs[0]?.id, ids: Array.from(store.openRuns(), ([id]) => id) };
}

/** Adds the runs that any process has accepted since, and drops those that ended before `horizon`. */
export function updateRecent(store: RunStore, recent: RecentRuns, horizon: number): RecentRuns {
  const arrived = Array.from(acceptedAfter(store, recent.newest));
  const ids = [...new Set([...recent.ids, ...arrived])].filter((id) => {
    const history = store.find(id);
    return history !== undefined && !endedBefore(history, horizon);
  });
  return { ids, newest: arrived[0] ?? recent.newest };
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

function endedBefore(history: RunHistory, time: number): boolean {
  return eventsOf(history, 'end').some(({ t }) => Date.parse(t) < time);
}
