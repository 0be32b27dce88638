import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { definitionDigest } from '../../client/agent/shipped-files.ts';
import { builtFolder, recordFolder } from '../../client/builder/places.ts';
import { type Job, readRecord, updateRecord, writeResults } from '../../client/builder/record.ts';
import { exitedWell, spawnGuarded } from '../../client/os/guarded-process.ts';
import type { Executable } from '../../domain/builder/view.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import type { SuiteResults } from '../../domain/suite/results.ts';
import { about } from '../../worker/log.ts';
import { cancelSuite, runSuite } from '../../worker/suite/index.ts';
import { ownCommand } from '../own-command.ts';
import type { Site } from './duties.ts';

/** Tests or packages an agent. A job that is stopped stays in the record, and so is taken up again. */
export async function doJob(name: string, job: Job, site: Site, signal: AbortSignal): Promise<void> {
  if (job.kind === 'test') {
    const results = await test(name, job.id, site, signal);
    if (signal.aborted) return;
    writeResults(name, results);
    updateRecord(name, { job: undefined, progress: undefined });
    return abandonJob(name, job, site);
  }
  try {
    const made = await makeExecutable(name, job.platform, signal);
    updateRecord(name, { job: undefined, executables: { ...readRecord(name).executables, [job.platform]: made } });
  } catch (error) {
    if (!signal.aborted) updateRecord(name, { job: undefined, packageError: messageOf(error) });
  }
}

/** Removes what a job keeps outside the agent's record. */
export async function abandonJob(name: string, { kind, id }: Job, { premises: { temporal } }: Site): Promise<void> {
  if (kind === 'test') await cancelSuite({ folder: builtFolder(name), id, temporal });
}

async function test(name: string, id: string, { premises, log }: Site, signal: AbortSignal): Promise<SuiteResults> {
  const folder = builtFolder(name);
  try {
    return await runSuite({
      ...premises,
      folder,
      id,
      signal,
      log: about(name, log),
      onProgress: ({ finished, total }) => updateRecord(name, { progress: { finished, total } }),
    });
  } catch (error) {
    // Anything else, such as Temporal being away, is worth another try.
    if (!(error instanceof UserError)) throw error;
    const at = new Date().toISOString();
    return { at, digest: definitionDigest(folder), passed: 0, total: 0, error: error.message, list: [] };
  }
}

async function makeExecutable(name: string, platform: string, signal: AbortSignal): Promise<Executable> {
  const folder = builtFolder(name);
  const digest = definitionDigest(folder);
  const drafts = join(recordFolder(name), 'drafts');
  const [command, ...words] = ownCommand();
  rmSync(drafts, { recursive: true, force: true });
  const child = spawnGuarded(command, [...words, 'package', folder, '--platform', platform, '-o', drafts], {
    env: process.env,
  });
  child.stdout.resume();
  signal.addEventListener('abort', child.stop);
  const how = await child.exited;
  signal.removeEventListener('abort', child.stop);
  if (!exitedWell(how)) throw new UserError(/^(?:.*: )?agentkit: ([\s\S]*)/m.exec(how)?.[1] ?? `Packaging ${how}`);
  // It could hold a mix of both versions, or one that the owner has not reviewed.
  if (definitionDigest(folder) !== digest)
    throw new UserError('The agent changed while it was being packaged. Build the executable again.');

  const kept = join(recordFolder(name), 'executables');
  const file = join(kept, `${name}-${platform}`);
  mkdirSync(kept, { recursive: true });
  renameSync(join(drafts, `${name}-${platform}`), file);
  return { file, size: statSync(file).size, at: new Date().toISOString(), digest };
}
