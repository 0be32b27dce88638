import { once } from 'node:events';
import type { Agent } from '../client/agent/load.ts';
import { tryLock } from '../client/os/lock.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { serveResident } from '../server/serve-resident.ts';
import { folderLockPath } from '../worker/claim.ts';
import { type Defer, withCleanUp } from '../worker/clean-up.ts';
import type { Log } from '../worker/log.ts';
import { Resident } from '../worker/resident.ts';
import { TemporalWorkers } from '../worker/temporal-workers.ts';
import { connectFor } from './start-up.ts';
import { stopRequested } from './stop-signal.ts';

/** What the agents of one process share. */
export interface Premises {
  temporal: Temporal;
  workers: TemporalWorkers;
  /** Aborts when the process is told to stop, or cannot go on. */
  stopping: AbortSignal;
}

interface ResideOptions {
  log: Log;
  /** In place of the agent's own HTTP port and host. */
  port?: number;
  host?: string;
  attended: boolean;
  /** Before its ports open. */
  welcome?(resident: Resident, defer: Defer): void;
}

/** Connects, and takes the namespace's cards for as long as `work` lasts. */
export function withPremises(log: Log, work: (premises: Premises, defer: Defer) => Promise<void>): Promise<void> {
  const stopping = new AbortController();
  void stopRequested().then(() => stopping.abort());
  return withCleanUp(async (defer) => {
    const temporal = await connectFor(log, defer);
    const workers = await TemporalWorkers.connect(temporal, log);
    defer(() => workers.close());
    const cardsPolled = workers.pollCards().finally(() => stopping.abort());
    cardsPolled.catch(() => {});
    await work({ temporal, workers, stopping: stopping.signal }, defer);
    // Throws if that is why we are stopping.
    await Promise.race([cardsPolled, undefined]);
  });
}

/** Opens an agent's ports and does its work, or stands by for another process that does, until it is time to stop. */
export function reside(
  agent: Agent,
  { temporal, workers, stopping }: Premises,
  { log, attended, welcome, ...address }: ResideOptions,
): Promise<void> {
  const { name } = agent.spec;
  return withCleanUp(async (defer) => {
    const resident = new Resident(agent, { temporal, workers, log, attended });
    welcome?.(resident, defer);
    const serve = (): Promise<void> =>
      serveResident({ resident, client: workers.client, temporal, ...address, log }, defer);

    let lock = tryLock(folderLockPath(agent));
    let serving = false;
    if (!lock) {
      log.info(`Another process is working for ${name}. Standing by to take over when it stops.`);
      // Runs can be accepted meanwhile, unless that process has the ports too.
      serving = await serve().then(
        () => true,
        () => false,
      );
      lock = await resident.standBy(stopping);
      if (!lock) return;
    }
    try {
      // The ports come first, so that an agent that cannot have them starts no work.
      if (!serving) await serve();
    } catch (error) {
      lock.release();
      throw error;
    }
    const host = await resident.moveIn(lock, defer);
    log.info(`${name} is running.`);
    await Promise.race([untilAborted(stopping), host.done]);
    log.info('Stopping. Open runs go on at the next start.');
  });
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
