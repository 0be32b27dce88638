import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { Worker } from '@temporalio/worker';
import type { CompiledWorkerOptions } from '@temporalio/worker/lib/worker-options';
import type { WorkflowCreator } from '@temporalio/worker/lib/workflow/interface';
import { ReusableVMWorkflowCreator } from '@temporalio/worker/lib/workflow/reusable-vm';
import type { WorkflowBundleWithSourceMapAndFilename as Bundle } from '@temporalio/worker/lib/workflow/workflow-worker-thread/input';
import { distFile } from '../client/dist-file.ts';

/** With one, Node would start a watchdog thread for every call into the sandbox. */
const NO_TIME_LIMIT = undefined as unknown as number;

/** The `workflowBundle` option of every LightWorker. */
export const WORKFLOWS = { codePath: distFile('workflows.js') };

const activityNames = new Set<string>();
let bundle: Bundle | undefined;
let sandbox: WorkflowCreator | undefined;

/**
 * A Temporal worker that runs our workflows in the process's one sandbox, on the main thread. The SDK would give each
 * worker a thread with its own copy of the SDK, and take a stack trace for every promise that a workflow makes. Our
 * workflows only decide what comes next, so they do not hold the thread up. This leans on the SDK's pinned version.
 */
export class LightWorker extends Worker {
  protected static override async getOrCreateBundle(): Promise<Bundle> {
    return workflowBundle();
  }

  protected static override async createWorkflowCreator(
    { code, filename }: Bundle,
    { activities }: CompiledWorkerOptions,
  ): Promise<WorkflowCreator> {
    for (const name of activities.keys()) activityNames.add(name);
    sandbox ??= new ReusableVMWorkflowCreator(
      new Script(code, { filename }),
      workflowBundle(),
      NO_TIME_LIMIT,
      activityNames,
    );
    return { createWorkflow: sandbox.createWorkflow.bind(sandbox), destroy: async () => {} };
  }
}

function workflowBundle(): Bundle {
  const filename = WORKFLOWS.codePath;
  bundle ??= {
    filename,
    code: readFileSync(filename, 'utf8'),
    sourceMap: { version: 3, file: filename, sources: [], names: [], mappings: '' },
  };
  return bundle;
}
