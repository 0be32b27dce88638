import type { RunStore } from '../client/runs/store.ts';
import type { Ending, StepRequest, StepResult } from '../domain/run/activities.ts';
import { conclude, endOf } from '../domain/run/summary.ts';
import { RunSession } from './run-session.ts';
import { Journal } from './state/journal.ts';
import { type RunContext, takeStep } from './step.ts';
import type { Workbench } from './workbench.ts';

/** A run while this process works on it. Its work belongs to the process, not to one attempt at an activity. */
export class ActiveRun implements RunContext {
  readonly journal: Journal;
  readonly session: RunSession;
  private readonly turns = new AbortController();
  private readonly calls = new AbortController();
  private current: { turn: number; result: Promise<StepResult> } | undefined;

  constructor(
    id: string,
    readonly bench: Workbench,
    store: RunStore,
  ) {
    this.journal = new Journal(id, store, bench.mask);
    this.session = new RunSession(this.journal, bench, store);
  }

  get working(): boolean {
    return this.current !== undefined;
  }

  get interrupted(): boolean {
    return this.turns.signal.aborted;
  }

  /** Temporal retries a step whose heartbeats it missed, as after a laptop's sleep. That retry joins the first try. */
  step(request: StepRequest): Promise<StepResult> {
    if (this.current?.turn === request.turn) return this.current.result;
    const result = takeStep(this, request, { turn: this.turns.signal, calls: this.calls.signal }).finally(() => {
      if (this.current?.result === result) this.current = undefined;
    });
    this.current = { turn: request.turn, result };
    return result;
  }

  /** Stops the engine's turn now, and gives the tool calls that are still out `graceMs` to come back. */
  async interrupt(graceMs: number): Promise<void> {
    this.turns.abort();
    const grace = setTimeout(() => this.calls.abort(), graceMs);
    await this.current?.result.catch(() => {});
    clearTimeout(grace);
  }

  /** The first ending that is recorded stands. */
  async end(ending: Ending): Promise<Ending> {
    const { journal, bench, session } = this;
    await this.interrupt(2000);
    await bench.conversations.record(journal.events[0], journal.id, session.id);
    const recorded = endOf(journal.events);
    if (recorded) return { status: recorded.status, reason: recorded.reason };
    await journal.commit({ type: 'end', ...conclude(journal.id, journal.events, ending, Date.now()) });
    return ending;
  }
}
