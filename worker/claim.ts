import { ftruncateSync, readFileSync, writeSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { identityPath, namesFolder, noteClaimedFolder } from '../client/agent/known.ts';
import type { Agent } from '../client/agent/load.ts';
import { digest } from '../client/digest.ts';
import { privateFolder } from '../client/home.ts';
import { readJson, writeJson } from '../client/os/json-file.ts';
import { type Lock, tryLock } from '../client/os/lock.ts';
import { RunStore } from '../client/runs/store.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { UserError } from '../domain/errors.ts';
import { agentQueue } from '../domain/run/activities.ts';

/** A worker renews its polls at least once a minute. */
const POLLER_LIVE_SECONDS = 70;

export function folderLockPath(agent: Pick<Agent, 'stateFolder'>): string {
  return join(agent.stateFolder, 'lock');
}

/** Shared by the processes that wait for the folder's lock in order to stay. */
export function standbyLockPath(agent: Agent): string {
  return join(agent.stateFolder, 'standby.lock');
}

/** Shown as the worker's identity in Temporal. Its last word tells our own home's workers from others. */
export function workerIdentity(): string {
  return `${process.pid}@${hostname()} ${homeMark()}`;
}

/** A name is an agent's identity in a namespace. Call this while holding the folder's lock. */
export async function claimName(agent: Agent, temporal: Temporal): Promise<Lock> {
  const { folder } = agent;
  const { name } = agent.spec;
  refuseRenameWithOpenRuns(agent);
  const taken = (where: string): UserError =>
    new UserError(`An agent named "${name}" is already running ${where}. Stop it, or give this one another name.`);

  const path = join(namesFolder(), `${name}.${digest(temporal.address, temporal.namespace).slice(0, 8)}`);
  const lock = tryLock(path);
  if (!lock) throw taken(`from ${readFileSync(path, 'utf8')}`);
  try {
    noteClaimedFolder(folder);
    ftruncateSync(lock.fd);
    writeSync(lock.fd, folder, 0);
    const rival = temporal.embedded ? undefined : await pollerElsewhere(agentQueue(name), temporal);
    if (rival) throw taken(`as ${rival.split(' ')[0]}, or was within the last minute`);
    return lock;
  } catch (error) {
    lock.release();
    throw error;
  }
}

/** Their workflows would wait for ever on the old name's queue. */
function refuseRenameWithOpenRuns({ spec: { name }, stateFolder }: Agent): void {
  const path = identityPath(stateFolder);
  const before = readJson<{ name: string }>(path)?.name;
  if (before === name) return;
  if (before !== undefined && !new RunStore(stateFolder).openRuns().next().done) {
    throw new UserError(
      `This folder has open runs under the name "${before}". Change the name back until they have ended or you have cancelled them. If this is a copy of another agent, delete its .agentkit folder.`,
    );
  }
  writeJson(path, { name });
}

/** The identity of a process of another home that polls the queue, if there is one. */
export async function pollerElsewhere(queue: string, { client, namespace }: Temporal): Promise<string | undefined> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: queue },
  });
  const live = pollers.filter(
    ({ lastAccessTime }) => Date.now() / 1000 - Number(lastAccessTime?.seconds) < POLLER_LIVE_SECONDS,
  );
  return live.map(({ identity }) => identity ?? '').find((identity) => !identity.endsWith(homeMark()));
}

function homeMark(): string {
  return digest(hostname(), privateFolder()).slice(0, 8);
}
