import { tryLock, waitForLock } from '../../client/os/lock.ts';
import { serveResident } from '../../server/serve-resident.ts';
import { folderLockPath } from '../../worker/claim.ts';
import { withCleanUp } from '../../worker/clean-up.ts';
import { loadRunnable } from '../../worker/live-agent.ts';
import { Resident } from '../../worker/resident.ts';
import { TemporalWorkers } from '../../worker/temporal-workers.ts';
import { stderrLog } from '../output.ts';
import { connectFor } from '../start-up.ts';
import { stopRequested } from '../stop-signal.ts';

/** Hosts an agent in the foreground until it is told to stop. */
export async function run(
  reference: string,
  options: { port?: number; json?: boolean; wait?: boolean },
): Promise<void> {
  const agent = loadRunnable(reference);
  const { name } = agent.spec;
  const log = stderrLog(options);
  const stopping = new AbortController();
  const stopped = stopRequested().then(() => stopping.abort());

  await withCleanUp(async (defer) => {
    const temporal = await connectFor(log, defer);
    const workers = await TemporalWorkers.connect(temporal, log);
    defer(() => workers.close());
    const cardsPolled = workers.pollCards().finally(() => stopping.abort());
    cardsPolled.catch(() => {});
    const resident = new Resident(agent, { temporal, workers, log, attended: options.wait === true });
    const serve = (): Promise<void> =>
      serveResident({ resident, client: workers.client, port: options.port, log }, defer);

    let lock = tryLock(folderLockPath(agent));
    // The ports come first, so that an agent that cannot have them starts no work.
    if (lock) await serve();
    else {
      log.info(`Another process is working for ${name}. Standing by to take over when it stops.`);
      // Runs can be accepted meanwhile, unless that process has the ports too.
      const serving = await serve().then(
        () => true,
        () => false,
      );
      lock = await waitForLock(folderLockPath(agent), { signal: stopping.signal }).catch(() => undefined);
      if (!lock) return Promise.race([cardsPolled, stopped]);
      if (!serving) await serve();
    }
    const host = await resident.moveIn(lock, defer);
    log.info(`${name} is running.`);
    await Promise.race([stopped, host.done, cardsPolled]);
    log.info('Stopping. Open runs go on at the next start.');
  });
}
