import { rm } from 'node:fs/promises';
import getPort, { portNumbers } from 'get-port';
import type { Directory } from '../../client/agent/directory.ts';
import { type Agent, requireVariables } from '../../client/agent/load.ts';
import { attachmentsFolder, builtFolder, namesIn, recordFolder, sessionFolder } from '../../client/builder/places.ts';
import { readRecord, updateRecord } from '../../client/builder/record.ts';
import { DEFAULT_HTTP_PORT } from '../../domain/agent/interfaces.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Manager } from '../../server/manager-server.ts';
import { loadAccepted } from '../../worker/builder/builder.ts';
import { closeDown } from '../../worker/builder/close-down.ts';
import { prepareSession } from '../../worker/builder/session.ts';
import { about, type Log } from '../../worker/log.ts';
import { type Premises, reside } from '../hosting.ts';
import { abandonJob } from './jobs.ts';

/** The manager in which built agents and their sessions run. */
export interface Site {
  premises: Premises;
  manager: Manager;
  directory: Directory;
  log: Log;
}

export async function hostSession(name: string, session: string, site: Site, signal: AbortSignal): Promise<void> {
  await host(prepareSession(name, session, readRecord(name)), site, signal);
}

export async function hostBuilt(name: string, site: Site, signal: AbortSignal): Promise<void> {
  try {
    const agent = loadAccepted(name);
    requireVariables(agent);
    await host(agent, site, signal, await portFor(agent));
  } catch (error) {
    const startError = messageOf(error);
    const { failures } = site.directory;
    const folder = builtFolder(name);
    if (!signal.aborted && failures.get(folder) !== startError) {
      updateRecord(name, { startError });
      // Home and Agents say so too, for as long as it is meant to run.
      failures.set(folder, startError);
      signal.addEventListener('abort', () => failures.delete(folder));
    }
    throw error;
  }
}

/** The record goes last, so that a deletion that is cut off goes on at the next start. The session's folder stays. */
export async function deleteBuilt(name: string, site: Site, signal: AbortSignal): Promise<void> {
  const { client } = site.premises.workers;
  const { session, job } = readRecord(name);
  if (job) await abandonJob(name, job, site);
  if (session) await closeDown(sessionFolder(session), client, signal);
  await closeDown(builtFolder(name), client, signal);
  for (const folder of [...(session ? [attachmentsFolder(session)] : []), builtFolder(name), recordFolder(name)])
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

function host(agent: Agent, { premises, manager, log }: Site, stopping: AbortSignal, port?: number): Promise<void> {
  const options = { log: about(agent.spec.name, log), port, attended: true, welcome: manager.welcome };
  return reside(agent, { ...premises, stopping }, options);
}

/** They would all ask for the default port, so each gets one of its own, for good. */
async function portFor({ spec: { name, interfaces } }: Agent): Promise<number | undefined> {
  if (!interfaces.http || interfaces.http.port !== DEFAULT_HTTP_PORT) return undefined;
  const given = readRecord(name).port;
  if (given) return given;
  const exclude = namesIn(recordFolder()).flatMap((other) => readRecord(other).port ?? []);
  const port = await getPort({ port: portNumbers(7710, 7999), exclude, host: interfaces.http.host });
  updateRecord(name, { port });
  return port;
}
