import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { locate } from '../../domain/policy/places.ts';
import type { Places } from '../../domain/policy/types.ts';
import { authorOf, STAMP_LAG_MS, type TimedCall } from '../../domain/triggers/authorship.ts';
import { inputOf } from '../../domain/triggers/firing.ts';
import type { Watch } from '../../domain/triggers/types.ts';
import type { TriggerContext } from './context.ts';
import type { FolderChanges, Sighting } from './folder-changes.ts';
import { type RecentRuns, type RunNotes, recentRuns, runsOpenNow, updateRecent } from './recent-runs.ts';

/** How long after a change we may first hear of it. */
const NOTICE_MS = 30_000;
const MOST_DOUBTS = 3;
const UNSURE =
  'It changed while one of your own commands or tools was running. If it is your own output, change nothing.';

/** `doubts` counts the versions in a row that the agent may have written. */
const knownFile = z.object({ version: z.string(), doubts: z.number().optional() });
const watchState = z.object({
  /** The time of the very first start, until the files that were there then have been listed. */
  firstStart: z.number().optional(),
  files: z.array(z.tuple([z.string(), knownFile])),
  runs: recentRuns,
});

/** Decides which changes in a watched folder start a run, and remembers the files that are dealt with. */
export class Intake {
  private readonly files: Map<string, z.output<typeof knownFile>>;
  private firstStart: number | undefined;
  private recent: RecentRuns;
  private readonly notes: RunNotes = new Map();
  private isSaved: boolean;
  private readonly trigger: Watch;
  private readonly root: string;
  private readonly places: Places;
  private readonly context: TriggerContext;

  constructor(trigger: Watch, root: string, places: Places, context: TriggerContext) {
    this.trigger = trigger;
    this.root = root;
    this.places = places;
    this.context = context;
    const saved = context.file.read(watchState);
    this.files = new Map(saved?.files);
    this.firstStart = saved ? saved.firstStart : Date.now() - STAMP_LAG_MS;
    this.recent = saved?.runs ?? runsOpenNow(context.runs.store);
    this.isSaved = saved !== undefined;
    this.save();
  }

  /** After the first scan: leaves pending only what has come, changed or gone since the state was saved. */
  compareWith(changes: FolderChanges): void {
    const found = new Map(changes.all());
    for (const name of this.files.keys()) if (!found.has(name)) changes.note(name);
    for (const [name, sighting] of found) {
      if (!sighting) continue;
      if (sighting.changedAt < (this.firstStart ?? 0)) this.files.set(name, { version: sighting.version });
      if (this.files.get(name)?.version === sighting.version) changes.done(name, sighting);
    }
    this.isSaved = this.firstStart === undefined;
    this.firstStart = undefined;
    this.save();
  }

  /** The state is saved after the runs, whose keys cover the gap. */
  async take(changes: FolderChanges): Promise<void> {
    const { runs, signal } = this.context;
    const settled = changes.settled();
    const recent = updateRecent(runs.store, this.recent, changes.oldest - NOTICE_MS, this.notes);
    this.isSaved &&= isDeepStrictEqual(recent, this.recent);
    this.recent = recent;
    const calls = settled.length > 0 ? [...this.notes.values()].flatMap((note) => note.calls) : [];
    const departed = new Set(changes.all().flatMap(([name, there]) => (there ? [] : this.files.get(name)?.version)));
    try {
      for (const [name, sighting] of settled) {
        signal.throwIfAborted();
        if (sighting && !(await this.judge(name, sighting, calls, departed))) continue;
        if (!sighting && this.files.delete(name)) this.isSaved = false;
        changes.done(name, sighting);
      }
    } finally {
      this.save();
    }
  }

  /** False if it is too early to tell. `departed` holds the versions of files that have just gone. */
  private async judge(name: string, file: Sighting, calls: TimedCall[], departed: Set<unknown>): Promise<boolean> {
    const { version, changedAt } = file;
    const { runs, log, identity } = this.context;
    const { label } = this.trigger;
    const before = this.files.get(name);
    if (before?.version === version) return true;

    const path = join(this.root, name);
    const author = authorOf({ path, at: changedAt }, calls, (written) => locate(this.places, written).targets);
    const unsure = author === 'unsure' || author === 'undecided';
    const doubts = unsure ? (before?.doubts ?? 0) + 1 : 0;
    // A script that moves files, or that rewrites one on every run, would otherwise start the agent for ever.
    const isOwn = author === 'agent' || (unsure && (departed.has(version) || doubts > MOST_DOUBTS));
    if (isOwn) log.info(`${label} takes ${name} for the agent's own work.`, { trigger: label });
    else if (author === 'undecided') return false;
    else {
      const input = inputOf(this.trigger, `${before ? 'Changed' : 'New'} file: ${path}`, unsure && UNSURE);
      const key = `${identity} ${JSON.stringify([name, version, changedAt])}`;
      const { id, repeated } = await runs.start({ input, source: label, conversation: null }, { key });
      const doubt = unsure ? ' If the agent wrote that file, list it under "ignore".' : '';
      if (!repeated) log.info(`${label} started run ${id} for ${name}.${doubt}`, { trigger: label, run: id });
    }
    this.files.set(name, { version, doubts: doubts || undefined });
    this.isSaved = false;
    return true;
  }

  private save(): void {
    if (this.isSaved) return;
    this.context.file.write({ firstStart: this.firstStart, files: [...this.files], runs: this.recent });
    this.isSaved = true;
  }
}
