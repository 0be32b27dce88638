import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../domain/errors.ts';
import { makePrivateFolder } from '../home.ts';
import { isLocked, type Lock, waitForLock } from '../os/lock.ts';
import { PINNED_VERSION, temporalBinary } from './binary.ts';
import type { Server } from './connection.ts';
import { ensureRunning, type Launch } from './ensure-running.ts';
import { type ServerFiles, serverFiles, serverFolder } from './files.ts';
import { LOOPBACK } from './probes.ts';
import { readRecord, settlePort } from './record.ts';

const DEFAULT_LINGER_SECONDS = 10;
const WATCH_MS = 1000;
const PAUSE_AFTER_FAILURE_MS = 2000;

/** Becomes a user of the home's server: starts it if need be, and restarts it until `leave` is called. */
export async function joinEmbeddedServer(env: NodeJS.ProcessEnv, onProgress: (line: string) => void): Promise<Server> {
  makePrivateFolder(env);
  const files = serverFiles(serverFolder(env));
  const lingerSeconds = readLinger(env);
  const version = readRecord(files)?.version ?? PINNED_VERSION;
  const binary = await temporalBinary({ env, onProgress, version });
  const { port, membership } = await join(files, version);

  const left = new AbortController();
  left.signal.addEventListener('abort', membership.release);
  const launch: Launch = { files, binary, port, lingerSeconds, path: env.PATH, membership, signal: left.signal };
  const starting = isLocked(files.readyLock, { shared: true }) ? undefined : ensureRunning(launch);
  // A failed start is reported by the caller, who awaits `starting` and then leaves.
  Promise.resolve(starting).then(
    () => watch(launch, onProgress),
    () => {},
  );

  return {
    starting,
    embedded: true,
    namespace: 'default',
    options: { address: `${LOOPBACK}:${port}` },
    patienceMs: 30_000,
    advice: `See ${files.log}, then try again.`,
    leave: () => left.abort(),
  };
}

function readLinger(env: NodeJS.ProcessEnv): number {
  const seconds = Number(env.AGENTKIT_TEMPORAL_LINGER || DEFAULT_LINGER_SECONDS);
  if (seconds >= 0) return seconds;
  throw new UserError(`AGENTKIT_TEMPORAL_LINGER is "${env.AGENTKIT_TEMPORAL_LINGER}". Set it to a number of seconds.`);
}

async function join(files: ServerFiles, version: string): Promise<{ port: number; membership: Lock }> {
  const turn = await waitForLock(files.joinLock);
  try {
    const port = await settlePort(files, version);
    return { port, membership: await waitForLock(files.usersLock, { shared: true }) };
  } finally {
    turn.release();
  }
}

async function watch(launch: Launch, onProgress: (line: string) => void): Promise<void> {
  let failing = false;
  while (!launch.signal.aborted) {
    await sleep(failing ? PAUSE_AFTER_FAILURE_MS : WATCH_MS, undefined, { ref: false });
    try {
      await ensureRunning(launch);
      if (failing && !launch.signal.aborted) onProgress('Temporal is running again.');
      failing = false;
    } catch (error) {
      if (!failing) onProgress(messageOf(error));
      failing = true;
    }
  }
}
