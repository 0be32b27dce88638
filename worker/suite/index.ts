import { TerminatedFailure, WorkflowFailedError } from '@temporalio/client';
import { abortable } from '../../activities/abortable.ts';
import { SuiteStore } from '../../activities/suite/store.ts';
import { type Lock, waitForLock } from '../../client/os/lock.ts';
import { ConflictError, hasCode, messageOf, UserError } from '../../domain/errors.ts';
import { agentQueue } from '../../domain/run/activities.ts';
import { SUITE_WORKFLOW, type SuiteInput } from '../../domain/suite/activities.ts';
import { resultsOf, type SuiteResults } from '../../domain/suite/results.ts';
import { withCleanUp } from '../clean-up.ts';
import { handBackActivities } from '../hand-back.ts';
import { CANCELLED, removeCopies, removeForgottenSuites, type SuiteReference } from './cancel.ts';
import { CaseWork, type CaseWorkOptions } from './case-work.ts';
import { beginSuite } from './plan.ts';

export { cancelSuite } from './cancel.ts';

const DEFAULT_JOBS = 4;
/** A killed process's engines hold its lock for a moment longer. */
const LOCK_PATIENCE_MS = 10_000;

export interface SuiteOptions extends SuiteReference, Pick<CaseWorkOptions, 'workers' | 'log' | 'onProgress'> {
  /** This process is stopping. The suite stays as it is, and `runSuite` rejects with the signal's reason. */
  signal: AbortSignal;
  /** If it is not the one that the folder stands for. */
  specFile?: string;
  /** How many cases run side by side. */
  jobs?: number;
}

/**
 * Runs an agent's tests, or takes up the suite with this id where it was left. A finished suite gives its results
 * again until `cancelSuite`, or for a week. Throws a UserError if the tests cannot begin, or are cancelled.
 */
export function runSuite(options: SuiteOptions): Promise<SuiteResults> {
  const { folder, id, temporal, log, signal } = options;
  const store = SuiteStore.of(folder, id);
  return withCleanUp(async (defer) => {
    const lock = await lockSuite(store, signal);
    defer(lock.release);
    await removeForgottenSuites(temporal.client).catch((error) => log.warn(messageOf(error)));
    const results = store.read('results') ?? (await seeThrough(store, lock, options));
    store.write('results', results);
    await removeCopies(store, temporal.client);
    return results;
  });
}

/** Throws a ConflictError if another process is running the suite. */
export async function lockSuite(store: SuiteStore, signal: AbortSignal): Promise<Lock> {
  try {
    return await waitForLock(store.lockPath, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(LOCK_PATIENCE_MS)]),
    });
  } catch (error) {
    signal.throwIfAborted();
    if (!hasCode(error, 'ABORT_ERR')) throw error;
    throw new ConflictError('Another process is running these tests. Wait for it, or stop it.');
  }
}

async function seeThrough(store: SuiteStore, lock: Lock, options: SuiteOptions): Promise<SuiteResults> {
  const { folder, specFile = folder, temporal, workers, signal, jobs = DEFAULT_JOBS } = options;
  const { client } = temporal;
  const plan = store.read('plan') ?? (await beginSuite(specFile, store, signal));
  const over = new AbortController();
  const work = new CaseWork({ ...options, store, plan, lock, signal: over.signal });
  const input: SuiteInput = { id: store.id, cases: plan.cases.length, jobs };
  // What is finished lies on disk, so a new workflow may take the place of one that has closed or was lost.
  const workflow = await client.workflow.start(SUITE_WORKFLOW, {
    workflowId: store.id,
    workflowIdConflictPolicy: 'USE_EXISTING',
    taskQueue: agentQueue(plan.name),
    workflowTaskTimeout: '5s',
    staticSummary: plan.name,
    args: [input],
  });
  await handBackActivities(client, store.id, () => false);

  const worker = await workers.pollAgent(plan.name, work.activities());
  try {
    await abortable(Promise.race([workflow.result(), worker.done]), signal);
    return resultsOf(plan, work.finished());
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    if (error.cause instanceof TerminatedFailure) throw new UserError(CANCELLED);
    return resultsOf(plan, work.finished(), `The tests broke off: ${messageOf(error.cause)}. Run them again.`);
  } finally {
    const stopped = worker.stop();
    over.abort();
    await stopped;
  }
}
