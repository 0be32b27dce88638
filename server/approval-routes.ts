import type { Router } from 'express';
import * as z from 'zod';
import type { Agent } from '../client/agent/load.ts';
import type { Cards, Sender } from '../client/cards/cards.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import type { RunStore } from '../client/runs/store.ts';
import { writtenAnswer } from '../domain/cards/answer.ts';
import { APPROVE } from '../domain/cards/card.ts';
import { ConflictError, NotFoundError } from '../domain/errors.ts';
import { eventsOf } from '../domain/run/events.ts';
import { senderOf } from './access.ts';
import { newRoutes } from './routes.ts';

const decisionBody = writtenAnswer
  .pick({ note: true, input: true, allowFor: true, matching: true })
  .extend({ allow: z.boolean('give true or false') });

/** One agent's tool approvals in the original's shapes. */
export function approvalRoutes(agent: Agent, inbox: Inbox, store: RunStore): Router {
  const routes = newRoutes('owner');

  routes.get(
    '/api/approvals',
    { summary: 'List pending tool approvals', gives: 'Oldest first: `[{id, tool, input, run, at}]`.' },
    async () => {
      const { cards } = await inbox.list({ status: 'pending', agent: agent.spec.name }, Number.POSITIVE_INFINITY);
      const pending = new Set(cards.map(({ id }) => id));
      // The list has no inputs, and the runs' logs give them far faster than Temporal would.
      const logs = [...new Set(cards.toReversed().map(({ run = '' }) => run))].map((run) => store.find(run) ?? []);
      return logs
        .flatMap((log) => eventsOf(log, 'card_opened'))
        .filter(({ card }) => card.tool && pending.has(card.id))
        .map(({ card }) => ({
          id: card.id,
          tool: card.tool,
          input: card.call?.input,
          run: card.run,
          at: card.createdAt,
        }));
    },
  );

  routes.post(
    '/api/approvals/:id',
    {
      summary: 'Allow or deny a tool call',
      body: decisionBody,
      gives: 'Ok',
      otherwise: { 409: 'It is settled or unknown.' },
    },
    async ({ params, body, request, response }) => {
      await answerApproval(inbox.cards, params.id, body, senderOf(request, response));
      return { ok: true };
    },
  );

  return routes.router;
}

/** As in the original, an unknown id is a conflict, like one that is settled. */
export async function answerApproval(
  cards: Cards,
  id: string,
  { allow: yes, ...rest }: z.output<typeof decisionBody>,
  sender: Sender,
): Promise<void> {
  await cards.answer(id, { ...rest, action: yes ? APPROVE : 'deny' }, sender).catch((error) => {
    throw error instanceof NotFoundError ? new ConflictError(error.message) : error;
  });
}
