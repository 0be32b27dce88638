import { ApplicationFailure, activityInfo, heartbeat } from '@temporalio/activity';
import { ownersHoldOn } from '../client/agent/holds.ts';
import { addUsage, isCounted } from '../client/agent/usage.ts';
import { hasCode, isDiskFull, messageOf } from '../domain/errors.ts';
import {
  CANCELLED,
  type Ending,
  type LoopSettings,
  QUEUED,
  type Queued,
  type RunActivities,
  type RunInput,
  type SettleRequest,
  type StepRequest,
  type StepResult,
  type Task,
  wentWell,
} from '../domain/run/activities.ts';
import { isWaiting } from '../domain/run/cards.ts';
import { eventsOf } from '../domain/run/events.ts';
import { endingOf } from '../domain/run/summary.ts';
import { ActiveRun, type Surroundings } from './active-run.ts';
import { UndeliveredError } from './cards/desk.ts';
import { engineNamed } from './engines/index.ts';
import { failureAlone, HeldError, shareOutage } from './held.ts';
import type { Workbench } from './workbench.ts';

export const HEARTBEAT_MS = 3000;
const SHUTDOWN_GRACE_MS = 10_000;
/** Long enough for the reply to be on its way before a starting engine competes for the processor. */
const AFTER_REPLY_MS = 10;

/** What the activities need of the agent's scheduler. */
export interface Slots {
  /** Whether the run is this process's to work on at all. */
  serves(run: string): boolean;
  /** True if the run holds a slot. If not, it is sent `go` when it does. */
  claim(run: string): boolean;
  holds(run: string): boolean;
  /** A run that waits for the owner gives up its slot, but keeps its place and its conversation. */
  setWaiting(run: string, waiting: boolean): void;
  /** Takes back the run's slot for as long as the agent is on hold. */
  requeue(run: string): void;
  release(run: string): void;
}

/** Does the work of an agent's runs, as their workflows ask for it. Only runs at work are kept in memory. */
export class RunWork {
  private readonly active = new Map<string, ActiveRun>();

  /** Earlier definitions' workbenches, kept until the runs that began on them are through. */
  private readonly retired = new Set<Workbench>();
  public bench: Workbench;
  private readonly slots: Slots;
  private readonly surroundings: Surroundings;

  constructor(bench: Workbench, slots: Slots, surroundings: Surroundings) {
    this.bench = bench;
    this.slots = slots;
    this.surroundings = surroundings;
  }

  activities(): RunActivities {
    const step = (request: StepRequest): Promise<StepResult | Queued> => this.step(request);
    return {
      begin: (input) => this.begin(input),
      plan: step,
      act: step,
      check: step,
      reflect: step,
      settle: (request) => this.settle(request),
      finish: async (run, ending) =>
        this.slots.serves(run) ? this.finish(run, ending) : (this.endingOf(run) ?? QUEUED),
    };
  }

  isWorkingOn(id: string): boolean {
    return this.active.get(id)?.working ?? false;
  }

  changeBench(bench: Workbench): void {
    this.retired.add(this.bench);
    this.bench = bench;
    this.closeUnusedBenches();
    bench.warmUp();
  }

  async finish(id: string, ending: Ending): Promise<Ending> {
    const run = this.activate(id);
    const recorded = await run.end(ending);
    this.putAway(run);
    this.slots.release(id);
    if (this.surroundings.resident) setTimeout(() => this.bench.warmUp(), AFTER_REPLY_MS).unref();
    return recorded;
  }

  /** Leaves every run where the next holder of the agent's lock can take it up. */
  async stop(): Promise<void> {
    await Promise.all([...this.active.values()].map((run) => run.leave(SHUTDOWN_GRACE_MS)));
  }

  async close(): Promise<void> {
    await Promise.all([this.bench, ...this.retired].map((bench) => bench.close()));
  }

  private async begin({ id, source, input, askAgain }: RunInput): Promise<LoopSettings | Queued> {
    const { store } = this.surroundings;
    if (askAgain && !store.find(id)) await store.accept(id, { source, input, askAgain, conversation: null });
    if (!this.claim(id)) return QUEUED;
    await this.surroundings.refresh();
    const { agent } = this.bench;
    if (!this.active.has(id) && !isCounted(agent.stateFolder, id, store.get(id))) {
      // With nothing awaited between the look and the count, runs that begin together cannot overshoot.
      if (this.surroundings.resident && ownersHoldOn(agent)) return this.requeue(id);
      addUsage(agent.stateFolder, { runs: 1, run: id });
    }
    const run = this.activate(id);
    const { loop, memory } = run.context.bench.agent.spec;
    // A plan that had a head start stands, even if the definition has changed since.
    const first = eventsOf(run.context.journal.events, 'step_started')[0];
    const plan = first ? first.step === 'plan' : loop.plan && !askAgain;
    if (plan) this.startEarly(run, 1, { step: 'plan' });
    return { ...loop, plan, reflect: memory };
  }

  private async step(request: StepRequest): Promise<StepResult | Queued> {
    if (!this.claim(request.run)) return QUEUED;
    const run = this.activate(request.run);
    if (run.context.journal.wasCancelled()) throw ApplicationFailure.nonRetryable('The run was cancelled.', CANCELLED);
    const stepping = run.step(request).catch((error): Queued => {
      if (run.context.stopTurn.aborted) return QUEUED;
      // A finished run's reply does not wait for its lesson.
      if (!(error instanceof HeldError) || request.task.step === 'reflect') throw error;
      if (!this.surroundings.resident) throw failureAlone(error);
      shareOutage(this.bench.agent, error);
      return this.requeue(request.run);
    });
    const result = await this.attend(run, stepping);
    if (result !== QUEUED) this.lookAhead(run, request, result);
    return result;
  }

  /** Does what the workflow has said comes next, while Temporal records this step. */
  private lookAhead(run: ActiveRun, { run: id, turn, task, next }: StepRequest, result: StepResult): void {
    if (next && wentWell(task, result)) this.startEarly(run, turn + 1, next);
    // A process that leaves at the run's end would leave the workflow open. What fails here, `finish` is asked again.
    if (task.step === 'reflect' && !result.waiting && this.surroundings.resident)
      this.finish(id, task.ending).catch(() => {});
  }

  private startEarly(run: ActiveRun, turn: number, task: Task): void {
    const { journal } = run.context;
    if (!this.slots.serves(journal.id) || !this.slots.holds(journal.id) || journal.wasCancelled()) return;
    // There would be no way to hold back its calls.
    if (engineNamed(run.context.bench.agent.spec.engine).ownTools === 'unchecked') return;
    run.startEarly(turn, task, () => void run.interrupt(0).then(() => this.putAway(run)));
  }

  private async settle({ run: id, settlement }: SettleRequest): Promise<void> {
    // Not "queued": nobody sends `go` to a run that waits for the owner, so Temporal must offer this again.
    if (!this.slots.serves(id)) throw ApplicationFailure.retryable('This process is not working on that run.');
    await this.surroundings.refresh();
    const run = this.activate(id);
    await this.attend(run, run.settle(settlement));
  }

  private claim(id: string): boolean {
    if (this.slots.claim(id)) return true;
    // As when someone has reset its workflow.
    if (this.endingOf(id)) throw ApplicationFailure.nonRetryable('This run has already ended.');
    return false;
  }

  private endingOf(id: string): Ending | undefined {
    return endingOf(this.surroundings.store.find(id) ?? []);
  }

  private async attend<T>(run: ActiveRun, work: Promise<T>): Promise<T> {
    const { journal, stopTurn } = run.context;
    const beat = setInterval(heartbeat, HEARTBEAT_MS);
    try {
      return await work;
    } catch (error) {
      if (error instanceof ApplicationFailure) throw error;
      // These pass. The work itself has already retried all else that is worth retrying.
      const passing =
        stopTurn.aborted || error instanceof UndeliveredError || isDiskFull(error) || hasCode(error, 'EMFILE');
      // Ever more slowly, so that the attempts outlast a full disk by days.
      const nextRetryDelay = isDiskFull(error) ? 1000 * activityInfo().attempt : undefined;
      throw ApplicationFailure.create({
        message: journal.mask(messageOf(error)),
        nonRetryable: !passing,
        nextRetryDelay,
      });
    } finally {
      clearInterval(beat);
      if (!run.working && !stopTurn.aborted) {
        this.slots.setWaiting(journal.id, isWaiting(journal.events));
        if (!this.slots.holds(journal.id)) this.putAway(run);
      }
    }
  }

  private requeue(id: string): Queued {
    this.slots.requeue(id);
    return QUEUED;
  }

  private putAway(run: ActiveRun): void {
    const { context, session } = run;
    if (this.active.get(context.journal.id) === run) this.active.delete(context.journal.id);
    void session.close().then(() => this.closeUnusedBenches());
  }

  private closeUnusedBenches(): void {
    const inUse = new Set([...this.active.values()].map((run) => run.context.bench));
    for (const bench of this.retired) if (!inUse.has(bench) && this.retired.delete(bench)) void bench.close();
  }

  private activate(id: string): ActiveRun {
    return this.active.getOrInsertComputed(id, () => new ActiveRun(id, this.bench, this.surroundings));
  }
}
