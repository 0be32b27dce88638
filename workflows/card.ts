import {
  ApplicationFailure,
  condition,
  defineSignal,
  setHandler,
  startChild,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { type Card, DECIDE_SIGNAL, type Decision, DISMISS, isBlocking, type Settlement } from '../domain/cards/card.ts';
import { agentQueue, type SettleRequest } from '../domain/run/activities.ts';
import { settle } from './activities.ts';

/** One card: it waits for the first answer or its deadline, and its result says which came. */
export async function card(made: Card | null): Promise<Settlement> {
  if (made?.id !== workflowInfo().workflowId) {
    throw ApplicationFailure.nonRetryable('This card was not made by agentkit.');
  }
  const deadline = made.expiresAt === undefined ? Number.POSITIVE_INFINITY : Date.parse(made.expiresAt);
  let decision: Decision | undefined;
  setHandler(defineSignal<[Decision | null]>(DECIDE_SIGNAL), (sent) => {
    // Its own time counts, because a late signal is delivered ahead of an overdue timer.
    if (sent?.card === made.id && sent.action && Date.parse(sent.at) <= deadline) decision ??= sent;
  });
  const answered = (): boolean => decision !== undefined;
  await (made.expiresAt === undefined ? condition(answered) : condition(answered, Math.max(1, deadline - Date.now())));

  const settlement: Settlement = decision
    ? { card: made.id, status: decision.action === DISMISS ? 'dismissed' : 'handled', at: decision.at, decision }
    : { card: made.id, status: 'expired', at: new Date(deadline).toISOString() };
  upsertMemo({
    settlement: { ...settlement, decision: decision && { ...decision, input: undefined, values: undefined } },
  });

  if (made.run && !isBlocking(made)) {
    await startChild(logSettlement, {
      workflowId: `${made.id}/log`,
      taskQueue: agentQueue(made.agent),
      parentClosePolicy: 'ABANDON',
      args: [{ run: made.run, settlement }],
    });
  }
  return settlement;
}

/** No run waits for a card that does not block, so this carries its answer to the run's log, whenever the agent is up. */
export async function logSettlement(request: SettleRequest | null): Promise<void> {
  if (request && `${request.settlement?.card}/log` === workflowInfo().workflowId) await settle(request);
}

/** Does nothing. Its memo is the update, where the Inbox finds it as it finds cards. */
export async function cardUpdate(): Promise<void> {}
