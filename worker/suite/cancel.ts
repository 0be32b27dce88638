import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { SuiteStore, suitesFolder } from '../../activities/suite/store.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { tryLock } from '../../client/os/lock.ts';
import { RunStore } from '../../client/runs/store.ts';
import type { Temporal } from '../../client/temporal/connect.ts';
import { unlessGone } from '../../client/temporal/unless.ts';
import { resultsOf } from '../../domain/suite/results.ts';

export const CANCELLED = 'The tests were cancelled.';
const LOOK_MS = 100;
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

export interface SuiteReference {
  /** The agent's folder. */
  folder: string;
  /** Any text that tells this suite from the folder's others. */
  id: string;
  temporal: Temporal;
}

/** Ends a suite for good, whichever process is running it, and removes all that it left. Its `runSuite` rejects. */
export async function cancelSuite({ folder, id, temporal: { client } }: SuiteReference): Promise<void> {
  const store = SuiteStore.of(folder, id);
  // Whoever runs the suite lets go of it when its workflow is terminated, which may not have been started yet.
  while (existsSync(store.root) && !(await removeIfIdle(store, client))) {
    await terminate(client, store.id);
    await sleep(LOOK_MS);
  }
}

/** Removes the suites, finished or not, that nobody has come back for in a week. */
export async function removeForgottenSuites(client: Client): Promise<void> {
  for (const store of readdirSync(suitesFolder()).map((id) => new SuiteStore(id))) {
    const touched =
      statSync(store.records, { throwIfNoEntry: false }) ?? statSync(store.root, { throwIfNoEntry: false });
    if (touched?.isDirectory() && Date.now() - touched.mtimeMs > KEPT_MS) await removeIfIdle(store, client);
  }
}

/** Call this while holding the suite's lock. No worker will poll for its runs again, so their workflows go too. */
export async function removeCopies(store: SuiteStore, client: Client): Promise<void> {
  for (const index of store.read('plan')?.cases.keys() ?? []) {
    const stateFolder = stateFolderOf(store.copyFor(index));
    if (!existsSync(stateFolder)) continue;
    for (const { id } of new RunStore(stateFolder).readIndex(0).records) await terminate(client, id);
  }
  await rm(store.copies, { recursive: true, force: true });
}

async function removeIfIdle(store: SuiteStore, client: Client): Promise<boolean> {
  const lock = tryLock(store.lockPath);
  if (!lock) return false;
  try {
    await terminate(client, store.id);
    // With results, a suite is never taken up again, so a kill in the middle of this cannot leave half of one to run.
    const plan = store.read('plan');
    if (plan) store.write('results', resultsOf(plan, [], CANCELLED));
    await removeCopies(store, client);
    await rm(store.root, { recursive: true, force: true });
    return true;
  } finally {
    lock.release();
  }
}

async function terminate(client: Client, workflowId: string): Promise<void> {
  await client.workflow.getHandle(workflowId).terminate(CANCELLED).catch(unlessGone);
}
