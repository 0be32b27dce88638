import { join } from 'node:path';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import type { RunStore } from '../../client/runs/store.ts';
import { REPORT_LIMITS, type ReportedRun } from '../../domain/report/check-in.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { clip } from '../../domain/text.ts';

interface Place {
  /** How far the index of runs has been read. */
  offset: number;
  /** The runs before that place which the manager has not acknowledged, oldest first. */
  unsent: string[];
}

/** The runs that the manager has yet to hear of. The logs are the queue, so no crash and no other process can skip one. */
export class UnsentRuns {
  private readonly path: string;
  private place: Place;

  constructor(
    private readonly store: RunStore,
    folder: string,
  ) {
    this.path = join(folder, 'runs.json');
    this.place = readJson<Place>(this.path) ?? { offset: 0, unsent: [] };
  }

  /** The oldest that have ended. */
  next(): ReportedRun[] {
    const { records, next: offset } = this.store.readIndex(this.place.offset);
    const unsent = new Set([...this.place.unsent, ...records.map(({ id }) => id)]);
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
    this.place = { offset, unsent: [...unsent] };
    return runs;
  }

  acknowledge(runs: ReportedRun[]): void {
    if (runs.length === 0) return;
    const sent = new Set(runs.map(({ id }) => id));
    const place = { ...this.place, unsent: this.place.unsent.filter((id) => !sent.has(id)) };
    writeJson(this.path, place);
    this.place = place;
  }
}
