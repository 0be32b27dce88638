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
  GO_SIGNAL,
  QUEUED,
  type Queued,
  type RunActivities,
  type SettleRequest,
  type StepRequest,
  type StepResult,
} from '../domain/run/activities.ts';

export const WORKING: ActivityOptions = {
  startToCloseTimeout: '24h',
  heartbeatTimeout: '15s',
  // These attempts are for lost workers and sleeping laptops: a retry rejoins work that is still under way.
  // A step counts its engine's failures itself, and gives up much sooner.
  retry: { initialInterval: '100ms', maximumInterval: '5s', maximumAttempts: 1000 },
  // `finish` stops the engine at once, so there is no need to wait for a heartbeat to deliver the news.
  cancellationType: ActivityCancellationType.TRY_CANCEL,
};

/** `summary` is the step's label in Temporal. */
export function step(request: StepRequest, summary: string): Promise<StepResult | Queued> {
  return proxyActivities<RunActivities>({ ...WORKING, summary })[request.task.step](request);
}

export function settle(request: SettleRequest): Promise<void> {
  // A worker that is there for another run turns this down, perhaps for days.
  const retry = { ...WORKING.retry, maximumAttempts: 1_000_000 };
  const summary = `Act on the answer to ${request.settlement.card}`;
  return proxyActivities<RunActivities>({ ...WORKING, retry, summary }).settle(request);
}

/** Local, because each does little more than write to the run's log. They outlast a full disk by about a week. */
export const bookkeeping = proxyLocalActivities<RunActivities>({
  startToCloseTimeout: '2m',
  retry: { initialInterval: '1s', maximumInterval: '10m', maximumAttempts: 1000 },
  localRetryThreshold: '5s',
});

/** Calls an activity, and again after each `go`, until it gives an answer other than "queued". */
export type Patiently = <T>(activity: () => Promise<T | Queued>) => Promise<T>;

export function listenForGo(): Patiently {
  let goes = 0;
  setHandler(defineSignal(GO_SIGNAL), () => {
    goes++;
  });
  return async (activity) => {
    for (;;) {
      const goesBefore = goes;
      const result = await activity();
      if (result !== QUEUED) return result;
      await condition(() => goes > goesBefore);
    }
  };
}
