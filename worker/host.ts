import { RunWork } from '../activities/index.ts';
import { openWorkbench } from '../activities/workbench.ts';
import type { Agent } from '../client/agent/load.ts';
import type { Lock } from '../client/os/lock.ts';
import type { Runs } from '../client/runs/runs.ts';
import { wasCancelled } from '../domain/run/summary.ts';
import type { Defer } from './clean-up.ts';
import type { Log } from './log.ts';
import { Scheduler } from './scheduler.ts';
import type { TemporalWorkers } from './temporal-workers.ts';
import { Watchdog } from './watchdog.ts';

export interface HostOptions {
  agent: Agent;
  /** The folder's lock, which the caller holds together with the agent's name. */
  lock: Lock;
  workers: TemporalWorkers;
  runs: Runs;
  log: Log;
  /** Whether the owner has a way to see this agent's cards. */
  canAsk: boolean;
  /** The one run to work on, leaving the rest of the backlog alone. */
  only?: string;
}

export interface Host {
  /** Rejects if the worker breaks down. */
  done: Promise<void>;
  /** The ids of the runs that hold a slot. */
  working(): string[];
}

/** Works through an agent's runs until the caller cleans up. */
export async function hostAgent(
  { agent, lock, workers, runs, log, canAsk, only }: HostOptions,
  defer: Defer,
): Promise<Host> {
  const { name, concurrency } = agent.spec;
  const bench = await openWorkbench(agent, lock);
  defer(bench.close);
  const onlyToCancel = only !== undefined && wasCancelled(runs.store.get(only));
  if (!onlyToCancel) bench.warmUp();

  const scheduler: Scheduler = new Scheduler({
    store: runs.store,
    concurrency,
    only,
    onAdmit: (id, workflow) => void (workflow === 'unknown' ? watchdog.revive(id) : watchdog.wake(id)),
  });
  const work = new RunWork({ bench, store: runs.store, client: workers.client, canAsk }, scheduler, only === undefined);
  const watchdog = new Watchdog({ name, client: workers.client, runs, scheduler, work, log });
  const worker = await workers.pollAgent(name, work.activities());
  defer(async () => {
    watchdog.stop();
    scheduler.stop();
    await work.stop();
    await worker.stop();
  });
  scheduler.admit();
  return { done: worker.done, working: () => scheduler.holders };
}
