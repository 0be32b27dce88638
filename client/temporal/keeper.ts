// A detached program that runs one home's server, and exits when that server does. It is started in the server's
// folder, and uses relative paths: the server puts its file's path in a URI unescaped, and a deleted home stays deleted.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.ts';
import { type Lock, tryLock, waitForLock } from '../os/lock.ts';
import { serverFiles, wasDeleted } from './files.ts';
import { startServer } from './server-process.ts';

const INHERITED_KEEPER_LOCK = 3;
const WATCH_MS = 250;

const files = serverFiles('.');
const [binary = '', port, lingerSeconds] = process.argv.slice(2);

process.umask(0o077);
log(await keep().catch(messageOf));
rmSync(files.pid, { force: true });
process.exit();

async function keep(): Promise<string> {
  const server = await startServer(files, binary, Number(port));
  const ready = await waitForLock(files.readyLock);
  log(`Temporal is listening on port ${port}.`);

  const stopped = untilUnused().then(async (noUsers) => {
    // In this order, so that a process that joins now waits for the next server.
    ready.release();
    noUsers?.release();
    await server.stop();
  });
  await Promise.race([server.exited, stopped]);
  return `Temporal ${await server.exited}`;
}

/** Resolves holding the users' lock, which keeps newcomers out, or with nothing if the home was deleted. */
async function untilUnused(): Promise<Lock | undefined> {
  let lastUsedAt = performance.now();
  for (;;) {
    await sleep(WATCH_MS);
    if (wasDeleted(INHERITED_KEEPER_LOCK)) return undefined;
    const noUsers = tryLock(files.usersLock);
    if (!noUsers) lastUsedAt = performance.now();
    else if (performance.now() - lastUsedAt >= Number(lingerSeconds) * 1000) return noUsers;
    else noUsers.release();
  }
}

function log(line: string): void {
  console.log(`${new Date().toISOString()} ${line}`);
}
