import express, { Router } from 'express';
import * as z from 'zod';
import type { Cards } from '../client/cards/cards.ts';
import type { Reports } from '../client/report/reports.ts';
import { CARD_LIMITS } from '../domain/cards/content.ts';
import { checkIn, REPORT_PATH } from '../domain/report/check-in.ts';
import { parse } from '../domain/validate.ts';
import { allow, identityOf, senderOf } from './access.ts';
import { answerApproval } from './approval-routes.ts';
import { jsonBody } from './body.ts';

const fileBody = express.raw({ limit: CARD_LIMITS.attachedBytes, type: () => true });
const decisionBody = z.object({ allow: z.unknown().optional(), note: z.string().max(20_000).optional() });

/** The check-in, for reporters, and the original's routes about those who check in, for the owner. */
export function reportRoutes(reports: Reports, cards: Cards): Router {
  const router = Router();
  router.use(REPORT_PATH, allow('reporter'));
  router.use('/api/agentkit/agents', allow('owner'), jsonBody);

  router.post(REPORT_PATH, jsonBody, async (request, response) => {
    const reply = await reports.hear(parse(checkIn, request.body ?? {}), identityOf(response).name);
    response.json({ ok: true, ...reply });
  });

  router.route(`${REPORT_PATH}/:key/cards/:card/attachments/:index`).post(fileBody, async (request, response) => {
    const { key, card, index } = request.params;
    const content = request.body ?? Buffer.alloc(0);
    await reports.attach(key, identityOf(response).name, { card, index: Number(index), content });
    response.json({ ok: true });
  });

  // Where a reporting agent's notifications lead, which name a card by the agent's own id.
  router.get('/from/:prefix/inbox{/:id}', ({ params: { prefix, id } }, response) => {
    response.redirect(id ? `/inbox/${encodeURIComponent(prefix + id)}` : '/inbox');
  });

  router.get('/api/agentkit/agents', async (_request, response) => {
    response.json(await reports.list());
  });

  router.get('/api/agentkit/agents/:key', async (request, response) => {
    response.json(await reports.entryOf(await reports.get(request.params.key)));
  });

  router.post('/api/agentkit/agents/:key/approvals/:id', async (request, response) => {
    const record = await reports.get(request.params.key);
    const { allow: given, note } = parse(decisionBody, request.body ?? {});
    const id = record.prefix + request.params.id;
    await answerApproval(cards, id, { allow: given === true, note }, senderOf(request, response));
    response.json(await reports.entryOf(record));
  });

  router.delete('/api/agentkit/agents/:key', async (request, response) => {
    await reports.forget(request.params.key);
    response.json({ ok: true });
  });

  return router;
}
