import { ApplicationFailure, heartbeat } from '@temporalio/activity';
import type { RunStore } from '../client/runs/store.ts';
import { hasCode, messageOf } from '../domain/errors.ts';
import {
  CANCELLED,
  type Ending,
  type LoopSettings,
  QUEUED,
  type Queued,
  type RunActivities,
  type StepRequest,
  type StepResult,
} from '../domain/run/activities.ts';
import { wasCancelled } from '../domain/run/summary.ts';
import { ActiveRun } from './active-run.ts';
import type { Workbench } from './workbench.ts';

const HEARTBEAT_MS = 3000;
const SHUTDOWN_GRACE_MS = 10_000;
/** Long enough for the reply to be on its way before a starting engine competes for the processor. */
const AFTER_REPLY_MS = 10;

/** What the activities need of the agent's scheduler. */
export interface Slots {
  /** Whether the run is this process's to work on at all. */
  serves(run: string): boolean;
  /** True if the run holds a slot. If not, it is sent `go` when it does. */
  claim(run: string): boolean;
  release(run: string): void;
}

/** Does the work of an agent's runs, as their workflows ask for it. */
export class RunWork {
  private readonly active = new Map<string, ActiveRun>();

  constructor(
    private readonly bench: Workbench,
    private readonly store: RunStore,
    private readonly slots: Slots,
    private readonly keepSpare: boolean,
  ) {}

  activities(): RunActivities {
    const step = (request: StepRequest): Promise<StepResult | Queued> => this.step(request);
    return {
      begin: async (run) => (this.slots.claim(run) ? this.settings(run) : QUEUED),
      plan: step,
      act: step,
      check: step,
      reflect: step,
      finish: async (run, ending) => (this.slots.serves(run) ? this.finish(run, ending) : QUEUED),
    };
  }

  isWorkingOn(id: string): boolean {
    return this.active.get(id)?.working ?? false;
  }

  async finish(id: string, ending: Ending): Promise<Ending> {
    const run = this.activate(id);
    const recorded = await run.end(ending);
    this.active.delete(id);
    this.slots.release(id);
    void run.session.close();
    if (this.keepSpare) setTimeout(() => this.bench.warmUp(), AFTER_REPLY_MS).unref();
    return recorded;
  }

  /** Leaves every run where the next holder of the agent's lock can take it up. */
  async stop(): Promise<void> {
    await Promise.all([...this.active.values()].map((run) => run.interrupt(SHUTDOWN_GRACE_MS)));
  }

  private settings(id: string): LoopSettings {
    const { loop, memory } = this.activate(id).bench.agent.spec;
    return { ...loop, reflect: memory };
  }

  private async step(request: StepRequest): Promise<StepResult | Queued> {
    if (!this.slots.claim(request.run)) return QUEUED;
    const run = this.activate(request.run);
    if (wasCancelled(run.journal.events)) throw ApplicationFailure.nonRetryable('The run was cancelled.', CANCELLED);
    const beat = setInterval(heartbeat, HEARTBEAT_MS);
    try {
      return await run.step(request);
    } catch (error) {
      if (run.interrupted) return QUEUED;
      // A full disk is waited out. The step has already retried all else that is worth retrying.
      const nonRetryable = !hasCode(error, 'ENOSPC', 'EDQUOT', 'EMFILE');
      throw ApplicationFailure.create({ message: run.bench.mask(messageOf(error)), nonRetryable });
    } finally {
      clearInterval(beat);
    }
  }

  private activate(id: string): ActiveRun {
    const run = this.active.get(id) ?? new ActiveRun(id, this.bench, this.store);
    this.active.set(id, run);
    return run;
  }
}
