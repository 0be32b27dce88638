import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { NotFoundError } from '../../domain/errors.ts';
import type { RunEvent, RunRequest } from '../../domain/run/events.ts';
import { endOf, type RunHistory, type RunSummary, summarize } from '../../domain/run/summary.ts';
import { appendLine, followLines, readLines, readLinesBackward } from '../os/json-lines.ts';

const RUN_ID = /^[a-z0-9][a-z0-9-]{0,63}$/;
const LOG_ENDING = '.jsonl';

export interface IndexEntry {
  id: string;
  t: string;
  caller?: string;
  /** The conversation, if the run is a message in one of the owner's chats. */
  chat?: string;
}

export interface RunPage {
  runs: RunSummary[];
  /** The cursor of the next page, if there is one. */
  next?: number;
}

/**
 * An agent's runs on disk: a log for each in `runs/`, their order of arrival in `runs.index`, and an empty file in
 * `open/` for each that has not ended. The last two keep listing and start-up as fast after years as on day one.
 */
export class RunStore {
  private readonly logs: string;
  private readonly markers: string;
  private readonly drafts: string;
  private readonly index: string;
  private lastAccepted = 0;

  constructor(stateFolder: string) {
    this.logs = join(stateFolder, 'runs');
    this.markers = join(stateFolder, 'open');
    this.drafts = join(stateFolder, 'drafts');
    this.index = join(stateFolder, 'runs.index');
    for (const folder of [this.logs, this.markers, this.drafts]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!existsSync(this.index)) {
      writeFileSync(join(stateFolder, '.gitignore'), '*\n');
      this.rebuildIndex();
    }
  }

  /** Stores a new run for good. The log comes last, so a crash in between leaves no run that is unlisted or untended. */
  async accept(id: string, request: RunRequest): Promise<void> {
    // Strictly rising, so that the times alone restore the queue's order after a restart.
    this.lastAccepted = Math.max(Date.now(), this.lastAccepted + 1);
    const t = new Date(this.lastAccepted).toISOString();
    writeFileSync(join(this.markers, id), '');
    try {
      await Promise.all([
        appendLine(this.index, indexEntry(id, t, request), { durable: true }),
        appendLine(this.logPath(id), { t, type: 'start', ...request }, { durable: true }),
      ]);
    } catch (error) {
      // As on a full disk. Its marker would count toward the backlog for ever.
      if (!this.find(id)) for (const path of [join(this.markers, id), this.logPath(id)]) rmSync(path, { force: true });
      throw error;
    }
  }

  /** Throws at once if the event cannot be written. */
  append(id: string, event: RunEvent, options: { durable: boolean }): Promise<void> {
    const written = appendLine(this.logPath(id), event, options);
    return event.type === 'end' ? written.then(() => rmSync(join(this.markers, id), { force: true })) : written;
  }

  find(id: string): RunHistory | undefined {
    if (!RUN_ID.test(id) || !existsSync(this.logPath(id))) return undefined;
    const [first, ...rest] = readLines<RunEvent>(this.logPath(id)).records;
    return first?.type === 'start' ? [first, ...rest] : undefined;
  }

  /** To a `caller`, the runs of others do not exist. */
  get(id: string, caller?: string): RunHistory {
    const history = this.find(id);
    if (history && (caller === undefined || history[0].caller === caller)) return history;
    throw new NotFoundError(`There is no run ${JSON.stringify(id)}. List the runs to see their ids.`);
  }

  /** Newest first. */
  list({ limit, cursor, caller }: { limit: number; cursor?: number; caller?: string }): RunPage {
    const runs: RunSummary[] = [];
    let next: number | undefined;
    for (const [entry, offset] of readLinesBackward<IndexEntry>(this.index, cursor)) {
      if (caller !== undefined && entry.caller !== caller) continue;
      const history = this.find(entry.id);
      if (history?.[0].t !== entry.t) continue;
      if (runs.length === limit) return { runs, next };
      runs.push(summarize(entry.id, history));
      next = offset;
    }
    return { runs };
  }

  countOpen(): number {
    return this.openIds().length;
  }

  openIds(): string[] {
    return readdirSync(this.markers);
  }

  /** One at a time, so that a backlog of large inputs is never in memory at once. */
  *openRuns(): Generator<[string, RunHistory]> {
    for (const id of this.openIds()) {
      const history = this.find(id);
      if (history && !endOf(history)) yield [id, history];
      else if (history) rmSync(join(this.markers, id), { force: true });
    }
  }

  /** Returns a function that gives the ids accepted, by any process, since it was last called. */
  watchArrivals(): () => string[] {
    const newEntries = followLines<IndexEntry>(this.index, statSync(this.index).size);
    return () => newEntries().map((entry) => entry.id);
  }

  watchEvents(id: string): () => RunEvent[] {
    return followLines(this.logPath(id));
  }

  readIndex(offset: number): { records: IndexEntry[]; next: number } {
    return readLines(this.index, offset);
  }

  /** Where the text that the model is writing is kept, until it is whole. */
  draftPath(id: string): string {
    return join(this.drafts, id);
  }

  logPath(id: string): string {
    return join(this.logs, id + LOG_ENDING);
  }

  private rebuildIndex(): void {
    const entries = readdirSync(this.logs).flatMap((name): IndexEntry[] => {
      const id = name.slice(0, -LOG_ENDING.length);
      const start = this.find(id)?.[0];
      return start ? [indexEntry(id, start.t, start)] : [];
    });
    entries.sort((a, b) => a.t.localeCompare(b.t));
    const text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
    // An empty index is made by appending, which leaves alone what another process has just accepted.
    if (text) writeFileAtomic.sync(this.index, text, { mode: 0o600 });
    else writeFileSync(this.index, '', { flag: 'a', mode: 0o600 });
  }
}

function indexEntry(id: string, t: string, { caller, source, conversation }: RunRequest): IndexEntry {
  return { id, t, caller, chat: (source === 'chat' && caller === undefined && conversation) || undefined };
}
