import type { Client } from '@temporalio/client';
import type { Duration } from '@temporalio/common';

/** Keeps a record as the memo of a workflow that never begins, and so costs no worker anything. Gives its run's id. */
export async function postMemo(
  client: Client,
  { type, id, keptFor }: { type: string; id: string; keptFor: Duration },
  memo: Record<string, unknown>,
): Promise<string> {
  const { firstExecutionRunId } = await client.workflow.start(type, {
    workflowId: id,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    taskQueue: type,
    startDelay: keptFor,
    // This counts from now, and not from the end of the delay.
    workflowExecutionTimeout: keptFor,
    memo,
  });
  return firstExecutionRunId;
}

/** Replaced records would bury the runs in Temporal's lists. */
export async function discardRun(client: Client, workflowId: string, runId: string): Promise<void> {
  const workflowExecution = { workflowId, runId };
  await client.workflowService.deleteWorkflowExecution({ namespace: client.options.namespace, workflowExecution });
}
