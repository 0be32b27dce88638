import { presenceFiles } from '../../client/agent/presence.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import { isLocked } from '../../client/os/lock.ts';
import { packagedPath } from '../../client/packaged.ts';
import { UserError } from '../../domain/errors.ts';
import { localTime, stderrLog } from '../output.ts';
import { placeAgentFiles } from './agent-files.ts';
import type { Manifest } from './payload.ts';

/** Has this build's files replace an older build's, or with `rollBack` any other's, but never under a running agent. */
export async function settleAgentFiles(folder: string, build: Manifest, part: Buffer, rollBack = false): Promise<void> {
  const record = packagedPath(folder, 'shipped.json');
  const placed = readJson<Manifest>(record);
  if (placed && placed.name !== build.name) {
    throw new UserError(`${folder} holds the agent "${placed.name}". Set AGENTKIT_HOME to a folder for ${build.name}.`);
  }
  if (placed?.build === build.build) {
    // The same files, packaged again, are newer than whatever was packaged in between.
    if (build.builtAt > placed.builtAt) writeJson(record, build);
    return;
  }

  // Not the folder's lock, which the engine of a killed agent holds for some seconds more.
  if (isLocked(presenceFiles(packagedPath(folder)).lock, { shared: true })) {
    const running = `${build.name} is running, so its files are not replaced with this build's.`;
    if (rollBack) throw new UserError(`${running} Stop it, and try again.`);
    return stderrLog().warn(`${running} To change builds, stop it and then start this one.`);
  }
  if (placed && placed.builtAt > build.builtAt && !rollBack) {
    throw new UserError(
      `This build (${localTime(build.builtAt)}) is older than the one in ${folder} (${localTime(placed.builtAt)}). Start the newer one, or go back to this one with "agentkit roll-back".`,
    );
  }
  await placeAgentFiles(folder, placed, build, part);
  writeJson(record, build);
}
