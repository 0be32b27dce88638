import type { Agent } from '../client/agent/load.ts';
import { type Lock, tryLock, waitForLock } from '../client/os/lock.ts';
import { runResult } from '../client/runs/follow.ts';
import type { Runs } from '../client/runs/runs.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { isBlocking } from '../domain/cards/card.ts';
import type { Run, RunEvent } from '../domain/run/events.ts';
import { claimName, folderLockPath } from './claim.ts';
import type { Defer } from './clean-up.ts';
import { LiveAgent } from './live-agent.ts';
import type { Log } from './log.ts';

export interface AttendOptions {
  agent: Agent;
  temporal: Temporal;
  runs: Runs;
  log: Log;
  /** Starts the run, or picks an open one, and gives its id. */
  pick(): Promise<string>;
  onEvent?(event: RunEvent): void;
}

/** Sees one run to its end. While another process holds the agent's lock, that one does the work; otherwise we do. */
export async function attendRun(
  { agent, temporal, runs, log, pick, onEvent }: AttendOptions,
  defer: Defer,
): Promise<Run> {
  const hold = async (lock: Lock): Promise<Lock> => {
    defer(lock.release);
    defer((await claimName(agent, temporal)).release);
    return lock;
  };
  // Before the run is accepted, so that a clash of names leaves nothing behind.
  const free = tryLock(folderLockPath(agent));
  if (free) await hold(free);

  const id = await pick();
  const over = new AbortController();
  let sawCard = (): void => {};
  // Most runs raise none, and are spared a second worker's start.
  const firstCard = new Promise<void>((resolve) => {
    sawCard = resolve;
  });
  const hear = (event: RunEvent): void => {
    if (event.type === 'card_opened' && isBlocking(event.card)) sawCard();
    onEvent?.(event);
  };
  const result = runResult(runs.store, id, { onEvent: hear }).finally(() => over.abort());
  const lock = free ?? (await waitForLock(folderLockPath(agent), { signal: over.signal }).then(hold, () => undefined));
  if (!lock) return result;

  const [{ hostAgent }, { TemporalWorkers }] = await Promise.all([
    import('./host.ts'),
    import('./temporal-workers.ts'),
  ]);
  const workers = await TemporalWorkers.connect(temporal, log);
  defer(() => workers.close());
  const host = await hostAgent(
    { live: new LiveAgent(agent, log), lock, workers, runs, log, canAsk: () => false, only: id },
    defer,
  );
  await Promise.race([result, host.done, firstCard.then(() => workers.pollCards())]);
  return result;
}
