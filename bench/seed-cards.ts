import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import pMap from 'p-map';
import { privateFolder } from '../client/home.ts';
import { connect } from '../client/temporal/connect.ts';
import { approvalDraft } from '../domain/cards/call-cards.ts';
import { CARD_WORKFLOW, type Card, cardWorkflowOptions, PRIORITIES } from '../domain/cards/card.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';

const AT_ONCE = 16;
const DAY_MS = 24 * 60 * 60 * 1000;
const PATIENCE_MS = 10 * 60 * 1000;

/** Each card is about one of these, in turn, so a search for one finds a fifth of them. */
const SUBJECTS = ['invoice', 'refund', 'export', 'password', 'delivery'];

/**
 * Starts `count` approval cards for `agent`, with no runs behind them. They are real card workflows and can be answered.
 * Some agent must be running in the sandbox: this resolves once its worker has every card waiting on its timer.
 */
export async function seedCards(sandbox: Sandbox, agent: string, count: number): Promise<Card[]> {
  const cards = Array.from({ length: count }, (_, index) => cardNumber(index, agent, DAY_MS));
  const { client, close } = await connect({ env: sandbox.env });
  try {
    const start = (card: Card): Promise<unknown> => client.workflow.start(CARD_WORKFLOW, cardWorkflowOptions(card));
    const isWaiting = async ({ id }: Card): Promise<boolean> =>
      !(await client.workflow.getHandle(id).describe()).raw.pendingWorkflowTask;
    await pMap(cards, start, { concurrency: AT_ONCE });
    for (const card of cards.slice(-AT_ONCE)) await until(() => isWaiting(card), PATIENCE_MS);
    const listed = `WorkflowId STARTS_WITH 'ap-${agent}-'`;
    await until(async () => (await client.workflow.count(listed)).count === count, PATIENCE_MS);
    return cards;
  } finally {
    await close();
  }
}

/** Gives a sandbox that has not been used yet a history of cards. That takes minutes to make, so a copy is kept for a month. */
export async function seedClosedCards(sandbox: Sandbox, count: number): Promise<void> {
  const home = privateFolder(sandbox.env);
  const kept = join(import.meta.dirname, '.cache', `${count}-closed-${new Date().toISOString().slice(0, 7)}`);
  if (existsSync(kept)) return cpSync(kept, home, { recursive: true });
  const { client, close } = await connect({ env: { ...sandbox.env, AGENTKIT_TEMPORAL_LINGER: '0' } });
  await startAndClose(client, 'archive', count).finally(close);
  await until(() => sandbox.temporalPid === undefined);
  cpSync(home, kept, { recursive: true });
}

/** Expired cards, as the Inbox reads them: closed workflows with a header and a settlement in their memo. No worker runs them. */
async function startAndClose(client: Client, agent: string, count: number): Promise<void> {
  const cards = Array.from({ length: count }, (_, index) => cardNumber(index, agent, 0));
  const seed = async (card: Card): Promise<void> => {
    const options = cardWorkflowOptions(card);
    const memo = { ...options.memo, settlement: { card: card.id, status: 'expired', at: card.expiresAt } };
    const workflow = await client.workflow.start(CARD_WORKFLOW, { ...options, memo, startDelay: DAY_MS });
    await workflow.terminate();
  };
  await pMap(cards, seed, { concurrency: AT_ONCE });
  const closed = `WorkflowId STARTS_WITH 'ap-${agent}-' AND ExecutionStatus = 'Terminated'`;
  await until(async () => (await sleep(1000).then(() => client.workflow.count(closed))).count === count, PATIENCE_MS);
}

function cardNumber(index: number, agent: string, expiresInMs: number): Card {
  const subject = SUBJECTS[index % SUBJECTS.length];
  const text = `Thank you for writing about your ${subject}. We have looked into ticket ${index}, and will follow up today.`;
  const use = { tool: 'mcp__desk__send', input: { to: `customer-${index}@example.com`, text } };
  return {
    ...approvalDraft(use, [use.tool]),
    id: `ap-${agent}-${index}`,
    agent,
    role: 'Support',
    priority: PRIORITIES[index % PRIORITIES.length] ?? 'high',
    createdAt: new Date(Date.now() - index * 1000).toISOString(),
    expiresAt: new Date(Date.now() + expiresInMs).toISOString(),
  };
}
