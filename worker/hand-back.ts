import type { Client } from '@temporalio/client';

const ACTIVITY_STARTED = 2;

/** Has Temporal retry the activities that a dead worker took with it, rather than wait for their time-outs. */
export async function handBackActivities(client: Client, workflowId: string, isOurs: () => boolean): Promise<void> {
  const { raw } = await client.workflow.getHandle(workflowId).describe();
  for (const { activityId, state } of raw.pendingActivities ?? []) {
    if (!activityId || state !== ACTIVITY_STARTED || isOurs()) continue;
    await client.activity.fail({ workflowId, activityId }, new Error('The worker that had this step is gone.'));
  }
}
