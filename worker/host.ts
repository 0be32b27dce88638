import type { EventEmitter } from 'node:events';
import { RunWork } from '../activities/index.ts';
import { openWorkbench } from '../activities/workbench.ts';
import { holdOn } from '../client/agent/holds.ts';
import { isCounted } from '../client/agent/usage.ts';
import { Alerts } from '../client/cards/alerts.ts';
import type { Lock } from '../client/os/lock.ts';
import type { Runs } from '../client/runs/runs.ts';
import type { CardHeader } from '../domain/cards/card.ts';
import type { RunEvent } from '../domain/run/events.ts';
import { wasCancelled } from '../domain/run/summary.ts';
import type { Defer } from './clean-up.ts';
import type { LiveAgent } from './live-agent.ts';
import type { Log } from './log.ts';
import { type Backlog, Scheduler } from './scheduler.ts';
import { Steward } from './steward.ts';
import type { TemporalWorkers } from './temporal-workers.ts';
import { Watchdog } from './watchdog.ts';

/** `run` is each event that this process logs; `alert` is each card about the agent as a whole. Listeners must not throw. */
export type AgentEvents = EventEmitter<{ run: [id: string, event: RunEvent]; alert: [card: CardHeader] }>;

export interface HostOptions {
  live: LiveAgent;
  /** The folder's lock, which the caller holds together with the agent's name. */
  lock: Lock;
  workers: TemporalWorkers;
  runs: Runs;
  log: Log;
  events?: AgentEvents;
  /** Whether the owner has a way to see this agent's cards. */
  canAsk(): boolean;
  /** The runs to work on, leaving the rest of the backlog alone. More may be added. */
  only?: ReadonlySet<string>;
}

export interface Host {
  /** Rejects if the worker breaks down. */
  done: Promise<void>;
  backlog(): Backlog;
}

/** Works through an agent's runs until the caller cleans up. */
export async function hostAgent(
  { live, lock, workers, runs, log, events, canAsk, only }: HostOptions,
  defer: Defer,
): Promise<Host> {
  const { client } = workers;
  const { store } = runs;
  const { name } = live.current.spec;
  const resident = only === undefined;
  const bench = await openWorkbench(live.current, lock);
  if (resident || [...only].some((id) => !wasCancelled(store.get(id)))) bench.warmUp();

  const scheduler: Scheduler = new Scheduler({
    store,
    only,
    concurrency: () => live.current.spec.concurrency,
    hold: () => (resident ? holdOn(live.current) : undefined),
    isCounted: (id, history) => isCounted(live.current.stateFolder, id, history),
    onAdmit: (id, workflow) => void (workflow === 'unknown' ? watchdog.revive(id) : watchdog.wake(id)),
  });
  const alerts = new Alerts(
    () => live.current,
    client,
    (card) => events?.emit('alert', card),
  );
  const onEvent = (id: string, event: RunEvent): void => void events?.emit('run', id, event);
  const work = new RunWork(bench, scheduler, {
    store,
    client,
    alerts,
    canAsk,
    onEvent,
    resident,
    refresh: () => live.refresh(),
  });
  defer(() => work.close());
  live.onChange(async (agent) => work.changeBench(await openWorkbench(agent, lock)));

  const watchdog = new Watchdog({ name, client, runs, scheduler, work, log });
  const steward = resident ? new Steward({ live, alerts, bench: () => work.bench, log }) : undefined;
  const worker = await workers.pollAgent(name, work.activities());
  defer(async () => {
    watchdog.stop();
    scheduler.stop();
    await Promise.all([steward?.stop(), work.stop()]);
    await worker.stop();
  });
  scheduler.admit();
  return { done: worker.done, backlog: () => scheduler.backlog() };
}
