import { ActivityNotFoundError, type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { RunWork } from '../activities/index.ts';
import type { Runs } from '../client/runs/runs.ts';
import { messageOf } from '../domain/errors.ts';
import { agentQueue, RUN_WORKFLOW } from '../domain/run/activities.ts';
import { handBackActivities } from './hand-back.ts';
import type { Log } from './log.ts';
import type { Scheduler } from './scheduler.ts';

const TICK_MS = 1000;
const STALLED_AFTER_TICKS = 3;
const SWEEP_EVERY_TICKS = 10;

export interface WatchdogOptions {
  name: string;
  client: Client;
  runs: Runs;
  scheduler: Scheduler;
  work: RunWork;
  log: Log;
}

/** Keeps the runs on disk and their workflows in step, whichever side a crash or a `terminate` has left behind. */
export class Watchdog {
  private idleTicks = new Map<string, number>();
  private readonly reviving = new Set<string>();
  private ticks = 0;
  private readonly timer = setInterval(() => this.tick().catch((error) => this.warn(error)), TICK_MS);
  private readonly options: WatchdogOptions;

  constructor(options: WatchdogOptions) {
    this.options = options;
  }

  /** Sends `go`. If the workflow has closed without us, records that as the run's end. */
  async wake(id: string): Promise<void> {
    const { runs, work } = this.options;
    try {
      if (await runs.wake(id)) return;
      await work.finish(id, { status: 'failed', reason: "The run's workflow was terminated in Temporal." });
    } catch (error) {
      this.warn(error);
    }
  }

  /** Wakes a run, and hands back any activity that a dead worker took with it, rather than wait for its time-out. */
  async revive(id: string): Promise<void> {
    const { client, work } = this.options;
    if (this.reviving.has(id)) return;
    this.reviving.add(id);
    try {
      await handBackActivities(client, id, () => work.isWorkingOn(id));
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError || error instanceof ActivityNotFoundError)) this.warn(error);
    }
    await this.wake(id);
    this.reviving.delete(id);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private async tick(): Promise<void> {
    const { scheduler, work } = this.options;
    scheduler.admit();
    const idle = scheduler.holders.filter((id) => !work.isWorkingOn(id));
    this.idleTicks = new Map(idle.map((id) => [id, (this.idleTicks.get(id) ?? 0) + 1]));
    for (const [id, ticks] of this.idleTicks) if (ticks % STALLED_AFTER_TICKS === 0) void this.revive(id);
    if (++this.ticks % SWEEP_EVERY_TICKS === 0) await this.sweep();
  }

  /** Finds open runs that have no open workflow. Counting is cheap, so the list is read only when the count is off. */
  private async sweep(): Promise<void> {
    const { client, scheduler, name } = this.options;
    const missing = new Set(scheduler.openRuns);
    if (missing.size === 0) return;
    const query = `WorkflowType = '${RUN_WORKFLOW}' AND TaskQueue = '${agentQueue(name)}' AND ExecutionStatus = 'Running'`;
    if ((await client.workflow.count(query)).count === missing.size) return;
    for await (const { workflowId } of client.workflow.list({ query })) missing.delete(workflowId);
    const stillOpen = new Set(scheduler.openRuns);
    for (const id of missing) if (stillOpen.has(id) && scheduler.serves(id)) await this.wake(id);
  }

  private warn(error: unknown): void {
    this.options.log.warn(`Could not reach a run's workflow, and will try again: ${messageOf(error)}`);
  }
}
