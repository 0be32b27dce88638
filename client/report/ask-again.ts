import type { Client } from '@temporalio/client';
import { postMemo } from '../temporal/memo-record.ts';

const REQUEST_WORKFLOW = 'askAgainRequest';

/** The owner's wish to see a reporting agent's expired approval again. It stands until that agent has fetched it. */
export async function requestAgain(client: Client, card: string): Promise<void> {
  await postMemo(client, { type: REQUEST_WORKFLOW, id: requestId(card), keptFor: '30 days' }, { card });
}

/** The cards whose requests stand. */
export async function requestedAgain(client: Client): Promise<string[]> {
  const cards: string[] = [];
  const query = `WorkflowType = '${REQUEST_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  for await (const { workflowId, memo } of client.workflow.list({ query }))
    if (typeof memo?.card === 'string' && requestId(memo.card) === workflowId) cards.push(memo.card);
  return cards;
}

export function requestId(card: string): string {
  return `${card}/again`;
}
