import type { Slots } from '../activities/index.ts';
import type { RunStore } from '../client/runs/store.ts';
import { type Hold, stopsRun } from '../domain/hold.ts';
import { isWaiting } from '../domain/run/cards.ts';
import { endOf, type RunHistory, threadOf } from '../domain/run/summary.ts';

interface OpenRun {
  id: string;
  accepted: string;
  thread: string | undefined;
  waiting: boolean;
  begun: boolean;
  /** What its workflow is doing, as far as we know. */
  workflow: 'will-ask' | 'waits-for-go' | 'unknown';
}

export interface Backlog {
  /** The ids of the runs that hold a slot. */
  working: string[];
  queued: number;
  /** For the owner. */
  waiting: number;
}

export interface SchedulerOptions {
  store: RunStore;
  concurrency(): number;
  hold(): Hold | undefined;
  isCounted(run: string, history: RunHistory): boolean;
  /** The runs to work on, leaving the rest of the backlog alone. More may be added. */
  only?: ReadonlySet<string>;
  /** Called when a run gets a slot that it is not about to ask for. */
  onAdmit(run: string, workflow: 'waits-for-go' | 'unknown'): void;
}

/**
 * Gives each free slot to the oldest run whose conversation has no earlier open run. It lives in memory, and is rebuilt
 * from the runs that are open on disk.
 */
export class Scheduler implements Slots {
  /** Oldest first. */
  private open = new Map<string, OpenRun>();
  private readonly admitted = new Set<string>();
  private readonly arrivals: () => string[];
  private stopped = false;
  private readonly options: SchedulerOptions;

  constructor(options: SchedulerOptions) {
    this.options = options;
    this.arrivals = options.store.watchArrivals();
    for (const [id, history] of options.store.openRuns()) this.add(id, history, 'unknown');
    this.sort();
  }

  get holders(): string[] {
    return [...this.admitted];
  }

  get openRuns(): string[] {
    return [...this.open.keys()];
  }

  backlog(): Backlog {
    const waiting = [...this.open.values()].filter((run) => run.waiting).length;
    return { working: this.holders, waiting, queued: this.open.size - this.admitted.size - waiting };
  }

  serves(id: string): boolean {
    const { only, store } = this.options;
    // A run with no log here belongs to another folder that has the same name.
    return !this.stopped && only?.has(id) !== false && (this.open.has(id) || store.find(id) !== undefined);
  }

  claim(id: string): boolean {
    if (!this.serves(id)) return false;
    if (this.admitted.has(id)) return true;
    this.takeArrivals();
    // Its index entry can be read before its log exists.
    if (!this.open.has(id) && this.add(id, this.options.store.find(id), 'will-ask')) this.sort();
    const run = this.open.get(id);
    if (!run) return false;
    run.workflow = 'will-ask';
    run.waiting = false;
    this.admit();
    run.workflow = 'waits-for-go';
    return this.admitted.has(id);
  }

  holds(id: string): boolean {
    return this.admitted.has(id);
  }

  setWaiting(id: string, waiting: boolean): void {
    const run = this.open.get(id);
    if (!run || run.waiting === waiting) return;
    run.waiting = waiting;
    if (waiting) {
      run.workflow = 'will-ask';
      run.begun = true;
      this.admitted.delete(id);
    }
    this.admit();
  }

  requeue(id: string): void {
    const run = this.open.get(id);
    this.admitted.delete(id);
    const { store, isCounted } = this.options;
    if (run) Object.assign(run, { workflow: 'waits-for-go', begun: isCounted(id, store.get(id)) });
  }

  release(id: string): void {
    this.open.delete(id);
    this.admitted.delete(id);
    this.admit();
  }

  admit(): void {
    const { concurrency, only, onAdmit } = this.options;
    this.takeArrivals();
    if (this.open.size === this.admitted.size || this.admitted.size >= concurrency()) return;
    const hold = this.options.hold();
    if (stopsRun(hold, { begun: true })) return;
    const busyThreads = new Set<string | undefined>();
    for (const run of this.open.values()) {
      if (this.stopped || this.admitted.size >= concurrency()) return;
      const behindAnother = run.thread !== undefined && busyThreads.has(run.thread);
      busyThreads.add(run.thread);
      if (
        behindAnother ||
        stopsRun(hold, run) ||
        run.waiting ||
        this.admitted.has(run.id) ||
        only?.has(run.id) === false
      )
        continue;
      this.admitted.add(run.id);
      if (run.workflow !== 'will-ask') onAdmit(run.id, run.workflow);
    }
  }

  stop(): void {
    this.stopped = true;
  }

  private takeArrivals(): void {
    for (const id of this.arrivals()) if (!this.open.has(id)) this.add(id, this.options.store.find(id), 'will-ask');
  }

  private add(id: string, history: RunHistory | undefined, workflow: OpenRun['workflow']): boolean {
    if (!history || endOf(history)) return false;
    this.open.set(id, {
      id,
      accepted: history[0].t,
      thread: threadOf(history[0]),
      waiting: isWaiting(history),
      begun: this.options.isCounted(id, history),
      workflow,
    });
    return true;
  }

  private sort(): void {
    this.open = new Map([...this.open].sort(([, a], [, b]) => Date.parse(a.accepted) - Date.parse(b.accepted)));
  }
}
