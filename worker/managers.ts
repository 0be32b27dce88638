import { setTimeout as sleep } from 'node:timers/promises';
import { isManagerUp } from '../client/agent/presence.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { pollerElsewhere, workerIdentity } from './claim.ts';
import type { Defer } from './clean-up.ts';

/** Nothing is ever put on it. Temporal lists who polls a queue, which is a sign of life that leaves no record behind. */
const MANAGERS_QUEUE = 'managers';
const LOOK_EVERY_MS = 10_000;
/** Temporal refuses a poll that has no deadline. */
const POLL_MS = 30_000;
const PAUSE_MS = 1000;

/** Lets the agents of other homes see that someone shows their cards, until the signal aborts. Never rejects. */
export async function announceManager({ client, namespace, embedded }: Temporal, signal: AbortSignal): Promise<void> {
  const request = { namespace, taskQueue: { name: MANAGERS_QUEUE }, identity: workerIdentity() };
  const poll = (): Promise<unknown> =>
    client.connection.withDeadline(Date.now() + POLL_MS, () => client.workflowService.pollWorkflowTaskQueue(request));
  while (!embedded && !signal.aborted) {
    await client.connection.withAbortSignal(signal, poll).catch(() => {});
    await sleep(PAUSE_MS);
  }
}

/** Gives a test of whether any manager shows the namespace's cards. While Temporal is away, the last answer holds. */
export async function watchForManager(temporal: Temporal, defer: Defer): Promise<() => boolean> {
  let elsewhere = false;
  const look = async (): Promise<void> => {
    elsewhere = await pollerElsewhere(MANAGERS_QUEUE, temporal).then(Boolean, () => elsewhere);
  };
  if (!temporal.embedded) {
    await look();
    const timer = setInterval(look, LOOK_EVERY_MS);
    defer(() => clearInterval(timer));
  }
  return () => elsewhere || isManagerUp(temporal);
}
