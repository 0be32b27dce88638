import { Router } from 'express';
import * as z from 'zod';
import type { Agent } from '../client/agent/load.ts';
import type { Cards, Sender } from '../client/cards/cards.ts';
import { Grants } from '../client/cards/grants.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import type { RunStore } from '../client/runs/store.ts';
import { writtenAnswer } from '../domain/cards/answer.ts';
import { APPROVE } from '../domain/cards/card.ts';
import { ConflictError, NotFoundError } from '../domain/errors.ts';
import { eventsOf } from '../domain/run/events.ts';
import { parse } from '../domain/validate.ts';
import { allow, identityOf, senderOf } from './access.ts';
import { jsonBody } from './body.ts';

const decisionBody = writtenAnswer
  .pick({ note: true, input: true, allowFor: true, matching: true })
  .extend({ allow: z.boolean('give true or false') });

/** One agent's tool approvals in the original's shapes, and its grants. */
export function approvalRoutes(agent: Agent, inbox: Inbox, store: RunStore): Router {
  const grants = new Grants(agent.stateFolder);
  const router = Router().use(['/api/approvals', '/api/grants'], allow('owner'), jsonBody);

  router.get('/api/approvals', async (_request, response) => {
    const { cards } = await inbox.list({ status: 'pending', agent: agent.spec.name }, Number.POSITIVE_INFINITY);
    const pending = new Set(cards.map(({ id }) => id));
    // The list has no inputs, and the runs' logs give them far faster than Temporal would.
    const logs = [...new Set(cards.toReversed().map(({ run = '' }) => run))].map((run) => store.find(run) ?? []);
    const approvals = logs
      .flatMap((log) => eventsOf(log, 'card_opened'))
      .filter(({ card }) => card.tool && pending.has(card.id))
      .map(({ card }) => ({
        id: card.id,
        tool: card.tool,
        input: card.call?.input,
        run: card.run,
        at: card.createdAt,
      }));
    response.json(approvals);
  });

  router.post('/api/approvals/:id', async (request, response) => {
    const decision = parse(decisionBody, request.body ?? {});
    await answerApproval(inbox.cards, request.params.id, decision, senderOf(request, response));
    response.json({ ok: true });
  });

  router.get('/api/grants', (_request, response) => {
    response.json(grants.list());
  });

  router.delete('/api/grants/:id', async (request, response) => {
    await grants.revoke(request.params.id, identityOf(response).name);
    response.json({ ok: true });
  });

  return router;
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
