import { closeSync, existsSync, fsyncSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../domain/errors.ts';
import { type GuardedProcess, spawnGuarded } from '../os/guarded-process.ts';
import { isLocked, type Lock, waitForLock } from '../os/lock.ts';
import type { ServerFiles } from './files.ts';
import { isListening } from './probes.ts';
import { serverArguments } from './server-arguments.ts';
import { serverCommand } from './server-command.ts';
import { claimUiPort } from './ui.ts';

const POLL_MS = 10;
const PORT_RELEASE_POLLS = 30;
const START_POLLS = 5000;

/** Resolves once the server listens. Only the holder of the keeper's lock may call it, and must exit if it throws. */
export async function startServer(files: ServerFiles, binary: string, port: number): Promise<GuardedProcess> {
  const holding = await takeOver(files);
  await requireFreePort(port);
  discardUnfinishedDatabase(files);

  const uiPort = await claimUiPort();
  writeFileSync(files.uiPort, String(uiPort ?? ''));
  const [command, ...args] = [...(await serverCommand(binary)), ...serverArguments(files.database, port, uiPort)];
  const server = spawnGuarded(command, args, { env: process.env, holding });
  server.stdout.resume();
  writeFileSync(files.pid, `${server.pid}\n`);
  await untilListening(server, port);
  markDatabaseFinished(files);
  return server;
}

/** The server of a killed keeper would take seconds to leave politely. Its database is made to survive a kill. */
async function takeOver(files: ServerFiles): Promise<Lock> {
  try {
    // While the lock is held the process group exists, so its id cannot have passed to another.
    const group = isLocked(files.serverLock, { shared: true }) ? Number(readFileSync(files.pid, 'utf8')) : 0;
    if (group > 1) process.kill(-group, 'SIGKILL');
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ESRCH', 'EPERM')) throw error;
  }
  rmSync(files.pid, { force: true });
  return waitForLock(files.serverLock);
}

/** Otherwise a stranger on the port would pass for our server. */
async function requireFreePort(port: number): Promise<void> {
  for (let polls = 0; await isListening(port); polls++) {
    if (polls === PORT_RELEASE_POLLS) {
      throw new Error(
        `Another program is using port ${port}. Stop it, or stop every agentkit process so that the next picks a new port.`,
      );
    }
    await sleep(POLL_MS);
  }
}

/** The server writes its schema only if the file does not exist, so one that it left half made would never work. */
function discardUnfinishedDatabase({ database, unfinished }: ServerFiles): void {
  if (statSync(database, { throwIfNoEntry: false })?.size && !existsSync(unfinished)) return;
  writeFileSync(unfinished, '');
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(database + suffix, { force: true });
}

function markDatabaseFinished({ folder, unfinished }: ServerFiles): void {
  rmSync(unfinished, { force: true });
  // Were the mark to come back after a power cut, accepted runs would be discarded.
  const fd = openSync(folder, 'r');
  fsyncSync(fd);
  closeSync(fd);
}

/** The port opens about a second before the server prints its banner. */
async function untilListening(server: GuardedProcess, port: number): Promise<void> {
  for (let polls = 0; !(await isListening(port)); polls++) {
    const end = await Promise.race([server.exited, sleep(POLL_MS)]);
    if (end) throw new Error(`Temporal ${end}`);
    if (polls === START_POLLS) throw new Error(`Temporal did not open port ${port}.`);
  }
}
