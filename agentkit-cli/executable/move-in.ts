import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryLock, waitForLock } from '../../client/os/lock.ts';
import { packagedAgent, packagedPath } from '../../client/packaged.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { placeAgentFiles } from './agent-files.ts';
import { readPayload } from './payload.ts';
import { makeWhole, ownSlot, UNFINISHED, unpack } from './unpack.ts';

const IN_USE = 'in-use.lock';
const ABANDONED_AFTER_MS = 3_600_000;

/** Unpacks what the launcher has left for later, because it had no lock to do it under. */
export async function moveIn(): Promise<void> {
  const folder = packagedAgent() ?? '';
  const { manifest, parts } = readPayload(ownSlot());
  const runtime = packagedPath(folder, 'runtime', manifest.runtime);
  // Earlier versions stay, since a home keeps the one that made its database.
  const temporal = packagedPath(folder, 'bin/temporal', manifest.temporalVersion);
  const needsTemporal = !process.env.AGENTKIT_TEMPORAL_BIN && !process.env.TEMPORAL_ADDRESS;

  const turn = await waitForLock(packagedPath(folder, 'unpack.lock'));
  try {
    // Held until the process ends.
    await waitForLock(join(runtime, IN_USE), { shared: true });
    removeOtherRuntimes(runtime);
    const steps = [placeAgentFiles(folder, manifest, parts.agent)];
    if (needsTemporal && !existsSync(temporal)) steps.push(unpackTemporal(parts.temporal, temporal));
    await Promise.all(steps);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot unpack to ${folder}: ${messageOf(error)}. Fix that, or set AGENTKIT_HOME.`);
  } finally {
    turn.release();
  }
}

async function unpackTemporal(part: Buffer, folder: string): Promise<void> {
  for (const path of beside(folder).filter((other) => other.includes(UNFINISHED))) remove(path);
  await makeWhole(folder, (draft) => unpack(part, draft));
}

function removeOtherRuntimes(ours: string): void {
  for (const path of beside(ours)) {
    if (path.includes(UNFINISHED)) {
      const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      // Another build's launcher may still be at work on its draft.
      if (path.startsWith(ours) || age > ABANDONED_AFTER_MS) remove(path);
      continue;
    }
    const unused = tryLock(join(path, IN_USE));
    if (!unused) continue;
    // Half a runtime must never lie under a whole one's name.
    renameSync(path, path + UNFINISHED);
    unused.release();
    remove(path + UNFINISHED);
  }
}

function beside(folder: string): string[] {
  const names = existsSync(dirname(folder)) ? readdirSync(dirname(folder)) : [];
  return names.map((name) => join(dirname(folder), name)).filter((path) => path !== folder);
}

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // A launcher is still writing there, and clears up after itself.
  }
}
