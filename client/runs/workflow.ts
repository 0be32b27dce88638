import type { Client, WorkflowStartOptions } from '@temporalio/client';
import type { CardHeader } from '../../domain/cards/card.ts';
import { agentQueue, RUN_WORKFLOW, type RunInput } from '../../domain/run/activities.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { digest } from '../digest.ts';
import { unlessStarted } from '../temporal/unless.ts';

const INPUT_SHOWN_IN_TEMPORAL = 16_000;

export function runWorkflowOptions(agent: string, { id, source, input, askAgain }: RunInput): WorkflowStartOptions {
  const shown: RunInput = { id, source, input: clip(input, INPUT_SHOWN_IN_TEMPORAL), askAgain };
  return {
    workflowId: id,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    taskQueue: agentQueue(agent),
    // How long a task that a killed worker took with it holds up the run.
    workflowTaskTimeout: '5s',
    staticSummary: `${agent}: ${oneLine(source, 80)}`,
    args: [shown],
  };
}

/** Starts the one run that puts an expired approval to the owner again, and gives its id. */
export async function askAgain(client: Client, card: CardHeader): Promise<string> {
  const id = digest(card.agent, 'ask again', card.id);
  const input = `An approval of ${card.tool} expired in run ${card.run}, and the owner has asked to see it again. This run is about that one call: report what came of it, and do not redo the rest of that run.`;
  const options = runWorkflowOptions(card.agent, { id, source: 'ask again', input, askAgain: card.id });
  await client.workflow.start(RUN_WORKFLOW, options).catch(unlessStarted);
  return id;
}
