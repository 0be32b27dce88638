import { setMaxListeners } from 'node:events';
import { basename, dirname } from 'node:path';
import { Directory } from '../../client/agent/directory.ts';
import type { Agent } from '../../client/agent/load.ts';
import { managerLockPath, remoteAddressPath } from '../../client/agent/presence.ts';
import { findSpecFile } from '../../client/agent/spec-file.ts';
import { writeJson } from '../../client/os/json-file.ts';
import { waitForLock } from '../../client/os/lock.ts';
import { messageOf } from '../../domain/errors.ts';
import { reachedAt } from '../../server/listen.ts';
import { type Manager, serveManager } from '../../server/manager-server.ts';
import type { RemoteOptions } from '../../server/remote/remote.ts';
import { loadRunnable } from '../../worker/live-agent.ts';
import { about, type Log } from '../../worker/log.ts';
import { announceManager } from '../../worker/managers.ts';
import { superviseBuilt } from '../builder/supervisor.ts';
import { type Premises, reside, untilAborted, withPremises } from '../hosting.ts';
import { keepTrying } from '../keep-trying.ts';
import { stderrLog } from '../output.ts';
import { announceRemote } from '../remote-access.ts';

interface Household {
  premises: Premises;
  manager: Manager;
  directory: Directory;
  /** Which agent's file has each HTTP port. */
  ports: Map<number, string>;
  log: Log;
}

/** The manager, and the agents given to it, in the foreground until it is told to stop. */
export async function serve(
  references: string[],
  options: { port: number; host: string; json?: boolean } & RemoteOptions,
): Promise<void> {
  // A mistyped path is the command's fault, and not an agent's.
  const files = new Set(references.map(findSpecFile));
  const log = stderrLog(options);
  await withPremises(log, async (premises, defer) => {
    const { temporal, workers, stopping } = premises;
    setMaxListeners(0, stopping);
    const directory = new Directory(temporal);
    const manager = await serveManager({ directory, address: options, client: workers.client, temporal, log });
    defer(manager.close);
    // A second manager of the home waits here, and takes over from the first.
    waitForLock(managerLockPath(temporal), { signal: stopping }).then(
      (lock) => {
        stopping.addEventListener('abort', lock.release);
        writeJson(remoteAddressPath(temporal), { url: manager.remote?.urls()[0] }, { durable: false });
      },
      () => {},
    );
    void announceManager(temporal, stopping);
    log.info(`manager: ${manager.url}`);
    await announceRemote(manager, log, options);
    log.info(`sign in: ${reachedAt('127.0.0.1', manager.signInUrl)}`);

    const household: Household = { premises, manager, directory, ports: new Map(), log };
    await Promise.all([
      untilAborted(stopping),
      superviseBuilt(household),
      ...[...files].map((file) => keepHosted(file, household)),
    ]);
  });
}

/** Never rejects: an agent that cannot run is reported and tried again, and the others go on. */
async function keepHosted(file: string, household: Household): Promise<void> {
  const { premises, manager, directory } = household;
  const { stopping } = premises;
  const folder = dirname(file);
  const host = async (): Promise<void> => {
    while (!stopping.aborted) {
      const agent = loadRunnable(file);
      const log = about(agent.spec.name, household.log);
      await reside(agent, premises, {
        log,
        port: portFor(agent, household.ports, log),
        attended: true,
        welcome: manager.welcome,
      });
    }
  };
  await keepTrying(stopping, host, (error) => {
    const message = messageOf(error);
    if (message !== directory.failures.get(folder))
      about(basename(folder), household.log).warn(`Not running, but it starts once this is mended. ${message}`);
    directory.failures.set(folder, message);
  });
}

/** Agents that leave their port at the default all ask for the same one. The first that was named gets it. */
function portFor({ file, spec }: Agent, ports: Household['ports'], log: Log): number | undefined {
  const { http } = spec.interfaces;
  if (!http || http.port === 0) return undefined;
  if (!ports.has(http.port)) ports.set(http.port, file);
  if (ports.get(http.port) === file) return undefined;
  log.warn(
    `Another of these agents has port ${http.port}, so this one takes any. To fix its address, set interfaces.http.port.`,
  );
  return 0;
}
