import {
  ActivityCancellationType,
  type ActivityOptions,
  condition,
  defineSignal,
  proxyActivities,
  proxyLocalActivities,
  setHandler,
} from '@temporalio/workflow';
import {
  type Ending,
  GO_SIGNAL,
  type LoopSettings,
  QUEUED,
  type Queued,
  type RunActivities,
  type StepResult,
  type Task,
} from '../domain/run/activities.ts';

const STEP_OPTIONS: ActivityOptions = {
  startToCloseTimeout: '24h',
  heartbeatTimeout: '15s',
  // These attempts are for lost workers and sleeping laptops: a retry rejoins a step that is still at work.
  // The step itself counts the engine's failures, and gives up much sooner.
  retry: { initialInterval: '100ms', maximumInterval: '5s', maximumAttempts: 1000 },
  // `finish` stops the engine at once, so there is no need to wait for a heartbeat to deliver the news.
  cancellationType: ActivityCancellationType.TRY_CANCEL,
};

// Local, because each only touches the run's log. They outlast a full disk by about a week.
const bookkeeping = proxyLocalActivities<RunActivities>({
  startToCloseTimeout: '2m',
  retry: { initialInterval: '1s', maximumInterval: '10m', maximumAttempts: 1000 },
  localRetryThreshold: '5s',
});

/** Takes a run's steps, each once the run holds a slot. */
export class Steps {
  costUsd = 0;
  private turn = 0;
  private goes = 0;

  constructor(private readonly run: string) {
    setHandler(defineSignal(GO_SIGNAL), () => {
      this.goes++;
    });
  }

  begin(): Promise<LoopSettings> {
    return this.whenAdmitted(() => bookkeeping.begin(this.run));
  }

  async take(task: Task, summary: string): Promise<StepResult> {
    const step = proxyActivities<RunActivities>({ ...STEP_OPTIONS, summary })[task.step];
    const request = { run: this.run, turn: ++this.turn, task };
    const result = await this.whenAdmitted(() => step(request));
    this.costUsd = result.costUsd ?? 0;
    return result;
  }

  finish(ending: Ending): Promise<Ending> {
    return this.whenAdmitted(() => bookkeeping.finish(this.run, ending));
  }

  private async whenAdmitted<T>(activity: () => Promise<T | Queued>): Promise<T> {
    for (;;) {
      const goesBefore = this.goes;
      const result = await activity();
      if (result !== QUEUED) return result;
      await condition(() => this.goes > goesBefore);
    }
  }
}
