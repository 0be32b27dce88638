import { join } from 'node:path';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import type { IndexEntry, RunStore } from '../../client/runs/store.ts';
import { REPORT_LIMITS, type ReportedRun } from '../../domain/report/check-in.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { clip } from '../../domain/text.ts';

interface Place {
  /** How far the index of runs has been read. */
  offset: number;
  /** The line that ends there, by which to tell that the index has been rebuilt. */
  last?: IndexEntry;
  /** The runs before that place which the manager has not acknowledged, oldest first. */
  unsent: string[];
}

/** The runs that the manager has yet to hear of. The logs are the queue, so no crash and no other process can skip one. */
export class UnsentRuns {
  private readonly path: string;
  private place: Place;
  private readonly store: RunStore;

  constructor(store: RunStore, folder: string) {
    this.store = store;
    this.path = join(folder, 'runs.json');
    this.place = readJson<Place>(this.path) ?? { offset: 0, unsent: [] };
  }

  /** The oldest that have ended. */
  next(): ReportedRun[] {
    const { arrived, offset, last } = this.readOn();
    const unsent = new Set([...this.place.unsent, ...arrived.map(({ id }) => id)]);
    const open = new Set(this.store.openIds());
    const runs: ReportedRun[] = [];
    for (const id of unsent) {
      if (runs.length === REPORT_LIMITS.runs) break;
      // A run's marker outlasts its end by a moment, but that is not worth reading a whole backlog for.
      if (open.has(id) && open.size > REPORT_LIMITS.runs) continue;
      const history = this.store.find(id);
      const [end] = eventsOf(history ?? [], 'end');
      if (!history && !open.has(id)) unsent.delete(id);
      if (!end) continue;
      const { status, source, costUsd, ms, t: at, reason, result } = end;
      const said = reason && reason !== result ? `${reason}\n${result}` : result;
      runs.push({ id, status, source: clip(source, 200), costUsd, ms, result: clip(said, REPORT_LIMITS.result), at });
    }
    this.place = { offset, last, unsent: [...unsent] };
    return runs;
  }

  acknowledge(runs: ReportedRun[]): void {
    if (runs.length === 0) return;
    const sent = new Set(runs.map(({ id }) => id));
    const place = { ...this.place, unsent: this.place.unsent.filter((id) => !sent.has(id)) };
    writeJson(this.path, place);
    this.place = place;
  }

  private readOn(): { arrived: IndexEntry[] } & Omit<Place, 'unsent'> {
    const { offset, last } = this.place;
    const lastBytes = last ? Buffer.byteLength(`${JSON.stringify(last)}\n`) : 0;
    const rest = this.store.readIndex(Math.max(0, offset - lastBytes));
    const hasMoved = last && rest.records[0]?.id !== last.id;
    const { records, next } = hasMoved ? this.store.readIndex(0) : rest;
    const arrived = records.filter(({ id, t }) => id !== last?.id && (!hasMoved || t >= last.t));
    return { arrived, offset: next, last: records.at(-1) ?? last };
  }
}
