import { randomUUID } from 'node:crypto';
import {
  type Client,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
} from '@temporalio/client';
import { msToTs } from '@temporalio/common/time';
import { UserError } from '../../domain/errors.ts';
import { looksEncrypted } from './codec.ts';
import type { Server } from './connection.ts';
import { unlessGone } from './unless.ts';

const MARKER = 'agentkit/key';
const PROOF = 'agentkit';

/**
 * Refuses a key that is not the namespace's, since a worker with it would read every input as `null` and fail the run.
 * The first process leaves an encrypted memo on a workflow that no worker polls, which needs no operator's rights.
 */
export async function checkKey(client: Client, server: Server, keySource: string): Promise<void> {
  const marker = await describeMarker(client);
  const isOpen = marker?.status.name === 'RUNNING';
  const isOurs = marker?.memo?.proof === PROOF;
  if (isOurs && isOpen) return;

  // A terminated marker still tells the key, so ending it does not hand the namespace to another.
  if (!isOurs && looksEncrypted(marker?.raw.workflowExecutionInfo?.memo?.fields?.proof)) {
    throw new UserError(
      `The key in ${keySource} is not the one that namespace "${server.namespace}" at ${server.options.address} is encrypted with. ` +
        'Set AGENTKIT_KEY to the key that was first used there: the file private/key in that home.',
    );
  }

  // Before the marker, so that a set-up that was cut short is done again.
  if (server.embedded) await extendRetention(client, server.namespace);
  try {
    await client.workflow.start('keyMarker', {
      workflowId: MARKER,
      taskQueue: MARKER,
      memo: { proof: PROOF },
      workflowIdConflictPolicy: isOpen ? 'TERMINATE_EXISTING' : 'FAIL',
    });
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    await checkKey(client, server, keySource);
  }
}

/** The same for all who share the namespace, by whatever address they reach it. */
export async function temporalIdentity(client: Client): Promise<string> {
  return (await describeMarker(client))?.runId ?? randomUUID();
}

function describeMarker(client: Client): Promise<WorkflowExecutionDescription | undefined> {
  return client.workflow.getHandle(MARKER).describe().catch(unlessGone);
}

/** The dev server keeps closed workflows for one day, and has no flag for it. */
async function extendRetention(client: Client, namespace: string): Promise<void> {
  await client.workflowService.updateNamespace({
    namespace,
    config: { workflowExecutionRetentionTtl: msToTs('90 days') },
  });
}
