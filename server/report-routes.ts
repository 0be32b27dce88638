import express, { type Router } from 'express';
import * as z from 'zod';
import type { Cards } from '../client/cards/cards.ts';
import type { Reports } from '../client/report/reports.ts';
import { CARD_LIMITS } from '../domain/cards/content.ts';
import { checkIn, REPORT_PATH } from '../domain/report/check-in.ts';
import { identityOf, senderOf } from './access.ts';
import { answerApproval } from './approval-routes.ts';
import { newRoutes } from './routes.ts';

const ENTRY = "The check-in's `agent`, and `{key, reporter, lastSeen, online, current, pending, runs, totals}`.";

const fileBody = express.raw({ limit: CARD_LIMITS.attachedBytes, type: () => true });
const decisionBody = z.object({ allow: z.unknown().optional(), note: z.string().max(20_000).optional() });

/** The check-in, for reporters, and the original's routes about those who check in, for the owner. */
export function reportRoutes(reports: Reports, cards: Cards): Router {
  const routes = newRoutes('owner');

  routes.post(
    REPORT_PATH,
    {
      summary: 'Check in',
      role: 'reporter',
      body: checkIn,
      gives: '`{ok, decisions, extended}`.',
      otherwise: {
        409: 'The key belongs to another token, or another live folder.',
        429: 'Too many check-ins in this minute.',
      },
    },
    async ({ body, response }) => ({ ok: true, ...(await reports.hear(body, identityOf(response).name)) }),
  );

  routes.post(
    `${REPORT_PATH}/:key/cards/:card/attachments/:index`,
    { summary: "Send a reported card's attachment", role: 'reporter', file: fileBody, gives: 'Ok' },
    async ({ params: { key, card, index }, request, response }) => {
      const content = request.body ?? Buffer.alloc(0);
      await reports.attach(key, identityOf(response).name, { card, index: Number(index), content });
      return { ok: true };
    },
  );

  // Where a reporting agent's notifications lead, which name a card by the agent's own id.
  routes.router.get('/from/:prefix/inbox{/:id}', ({ params: { prefix, id } }, response) => {
    response.redirect(id ? `/inbox/${encodeURIComponent(prefix + id)}` : '/inbox');
  });

  routes.get('/api/agentkit/agents', { summary: 'List reporting agents', gives: 'Last seen first.' }, () =>
    reports.list(),
  );

  routes.get('/api/agentkit/agents/:key', { summary: 'Read a reporting agent', gives: ENTRY }, async ({ params }) =>
    reports.entryOf(await reports.get(params.key)),
  );

  routes.post(
    '/api/agentkit/agents/:key/approvals/:id',
    {
      summary: "Answer a reporting agent's approval: anything but `true` denies",
      body: decisionBody,
      gives: ENTRY,
      otherwise: { 409: 'The approval is not waiting.' },
    },
    async ({ params, body: { allow, note }, request, response }) => {
      const record = await reports.get(params.key);
      await answerApproval(
        cards,
        record.prefix + params.id,
        { allow: allow === true, note },
        senderOf(request, response),
      );
      return reports.entryOf(record);
    },
  );

  routes.delete('/api/agentkit/agents/:key', { summary: 'Forget a reporting agent', gives: 'Ok' }, async (call) => {
    await reports.forget(call.params.key);
    return { ok: true };
  });

  return routes.router;
}
