import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../domain/errors.ts';
import { distFile } from '../dist-file.ts';
import { isLocked, type Lock, tryLock } from '../os/lock.ts';
import { type ServerFiles, wasDeleted } from './files.ts';

const POLL_MS = 10;
const MAX_STARTS = 3;
const MAX_POLLS = 6000;
const MAX_LOG_BYTES = 1_000_000;

export interface Launch {
  files: ServerFiles;
  binary: string;
  port: number;
  lingerSeconds: number;
  /** The one variable that the keeper and the server are given. */
  path: string | undefined;
  /** Our share of the users' lock, open until `signal` aborts. */
  membership: Lock;
  signal: AbortSignal;
}

/** Resolves once the home's server listens, whichever process's keeper started it. When it does, this is one probe. */
export async function ensureRunning(launch: Launch): Promise<void> {
  const { files, membership, signal } = launch;
  let starts = 0;
  let logStart = 0;
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    if (signal.aborted) return;
    if (wasDeleted(membership.fd)) {
      throw new UserError(`${files.folder} was deleted while in use, so Temporal has stopped. Restart agentkit.`);
    }
    if (isLocked(files.readyLock, { shared: true })) return;

    const vacancy = tryLock(files.keeperLock);
    try {
      if (vacancy && starts++ === MAX_STARTS) throw cannotStart(launch, logStart);
      if (vacancy) logStart = spawnKeeper(launch, vacancy);
    } finally {
      vacancy?.release();
    }
    await sleep(POLL_MS);
  }
  throw new UserError(`Temporal did not start within a minute. See ${files.log}, then try again.`);
}

/** The keeper inherits its lock, so there is no moment at which a second could start. Returns where its log begins. */
function spawnKeeper({ files, binary, port, lingerSeconds, path }: Launch, keeperLock: Lock): number {
  const log = openSync(files.log, 'a', 0o600);
  try {
    if (statSync(files.log).size > MAX_LOG_BYTES) truncateSync(files.log);
    const logStart = statSync(files.log).size;
    spawn(process.execPath, [distFile('temporal-keeper.js'), binary, String(port), String(lingerSeconds)], {
      cwd: files.folder,
      env: { PATH: path },
      detached: true,
      stdio: ['ignore', log, log, keeperLock.fd],
    })
      // A keeper that never ran leaves its lock free, which counts as a failed start.
      .on('error', () => {})
      .unref();
    return logStart;
  } finally {
    closeSync(log);
  }
}

function cannotStart({ files, binary }: Launch, logStart: number): UserError {
  const lastWords = readFileSync(files.log).subarray(logStart).toString().trim();
  return new UserError(
    `The embedded Temporal server (${binary}) could not start.\n${lastWords}\n` +
      `Fix that and try again, or set TEMPORAL_ADDRESS to use another server. The log is ${files.log}.`,
  );
}
