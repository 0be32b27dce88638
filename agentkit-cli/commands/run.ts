import { tryLock, waitForLock } from '../../client/os/lock.ts';
import { Runs } from '../../client/runs/runs.ts';
import { RunStore } from '../../client/runs/store.ts';
import { serveAgent } from '../../server/agent-server.ts';
import { serveWebhooks } from '../../server/webhooks/webhook-server.ts';
import { claimName, folderLockPath } from '../../worker/claim.ts';
import { withCleanUp } from '../../worker/clean-up.ts';
import { type Host, hostAgent } from '../../worker/host.ts';
import { TemporalWorkers } from '../../worker/temporal-workers.ts';
import { startTriggers } from '../../worker/triggers/index.ts';
import { stderrLog } from '../output.ts';
import { connectFor, loadRunnable } from '../start-up.ts';
import { stopRequested } from '../stop-signal.ts';

/** Hosts an agent in the foreground until it is told to stop. */
export async function run(
  reference: string,
  options: { port?: number; json?: boolean; wait?: boolean },
): Promise<void> {
  const agent = loadRunnable(reference);
  const { name, interfaces, report } = agent.spec;
  const log = stderrLog(options);
  const canAsk = Boolean(options.wait || interfaces.http || report);
  const store = new RunStore(agent.stateFolder);

  const stopping = new AbortController();
  const stopped = stopRequested().then(() => stopping.abort());

  await withCleanUp(async (defer) => {
    const temporal = await connectFor(log, defer);
    const workers = await TemporalWorkers.connect(temporal, log);
    defer(() => workers.close());
    const runs = new Runs(name, store, workers.client);

    let host: Host | undefined;
    const serve = async (): Promise<void> => {
      if (!interfaces.http) return;
      const address = { host: interfaces.http.host, port: options.port ?? interfaces.http.port };
      const server = await serveAgent({
        agent,
        address,
        runs,
        client: workers.client,
        working: () => host?.working() ?? [],
        log,
      });
      defer(server.close);
      log.info(`chat and API: ${server.url}`);
      log.info(`sign in: ${server.signInUrl}`);
    };

    let lock = tryLock(folderLockPath(agent));
    let serving = false;
    if (!lock) {
      log.info(`Another process is working for ${name}. Standing by to take over when it stops.`);
      // Runs can be accepted meanwhile, unless that process has the port too.
      serving = await serve().then(
        () => true,
        () => false,
      );
      lock = await waitForLock(folderLockPath(agent), { signal: stopping.signal }).catch(() => undefined);
      if (!lock) return;
    }
    defer(lock.release);
    defer((await claimName(agent, temporal)).release);
    host = await hostAgent({ agent, lock, workers, runs, log, canAsk }, defer);
    workers.pollCards();
    if (!serving) await serve();
    if (interfaces.webhooks) {
      const server = await serveWebhooks({ agent: () => agent, address: interfaces.webhooks, runs, log });
      defer(server.close);
      log.info(`webhooks: ${server.url}`);
    }
    defer(startTriggers({ agent, runs, log }).stop);
    log.info(`${name} is running.`);
    await Promise.race([stopped, host.done]);
    log.info('Stopping. Open runs go on at the next start.');
  });
}
