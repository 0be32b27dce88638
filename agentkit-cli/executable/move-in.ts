import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { noteUnpackedFolder } from '../../client/executable-folders.ts';
import { foldersIn } from '../../client/os/folders.ts';
import { tryLock, waitForLock } from '../../client/os/lock.ts';
import { packagedAgent, packagedPath } from '../../client/packaged.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { readPayload } from './payload.ts';
import { settleAgentFiles } from './succession.ts';
import { ownSlot, placesOf } from './unpack.ts';
import { UNFINISHED } from './whole-folder.ts';

const IN_USE = 'in-use.lock';
const ABANDONED_AFTER_MS = 3_600_000;

/** Does what takes a lock, which the launcher lacks: it clears away earlier builds, and places the agent's files. */
export async function moveIn(): Promise<void> {
  const folder = packagedAgent() ?? '';
  const { manifest, parts } = readPayload(ownSlot());
  const { runtime, temporal } = placesOf(folder, manifest);
  const words = process.argv.slice(2);
  // The test's folder is thrown away.
  if (words[0] !== 'smoke-test') noteUnpackedFolder(folder);

  const turn = await waitForLock(packagedPath(folder, 'unpack.lock'));
  try {
    // Taking the lock would make the folder again, and an empty one would pass for whole.
    if (!existsSync(runtime)) throw new UserError('Another build of this agent has just started. Try again.');
    // Held until the process ends.
    await waitForLock(join(runtime, IN_USE), { shared: true });
    removeDraftsBeside(runtime);
    await settleAgentFiles(folder, manifest, parts.agent, words.join(' ') === 'roll-back');
    removeOtherRuntimes(runtime);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot unpack to ${folder}: ${messageOf(error)}. Fix that, or set AGENTKIT_HOME.`);
  } finally {
    turn.release();
    await globalThis.temporalUnpacked;
  }
  removeDraftsBeside(temporal);
}

/** A draft is of no more use once the folder is whole. That of another build may still be under way. */
function removeDraftsBeside(ours: string): void {
  for (const path of beside(ours).filter(isDraft)) {
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if ((path.startsWith(ours + UNFINISHED) && existsSync(ours)) || age > ABANDONED_AFTER_MS) remove(path);
  }
}

function removeOtherRuntimes(ours: string): void {
  for (const path of beside(ours).filter((other) => !isDraft(other))) {
    const unused = tryLock(join(path, IN_USE));
    if (!unused) continue;
    // Half a runtime must never lie under a whole one's name.
    remove(path + UNFINISHED);
    renameSync(path, path + UNFINISHED);
    unused.release();
    remove(path + UNFINISHED);
  }
}

function isDraft(path: string): boolean {
  return basename(path).includes(UNFINISHED);
}

function beside(folder: string): string[] {
  // Finder leaves a file in each folder that it shows.
  return foldersIn(dirname(folder)).filter((path) => path !== folder);
}

function remove(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    // A launcher is still writing there, and clears up after itself.
  }
}
