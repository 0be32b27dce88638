import type { Client } from '@temporalio/client';
import { Router } from 'express';
import pMap from 'p-map';
import * as z from 'zod';
import { readAttachment } from '../client/cards/attachments.ts';
import { AlreadySettledError } from '../client/cards/cards.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import { writtenAnswer } from '../domain/cards/answer.ts';
import { CARD_STATUSES, CARD_TYPES } from '../domain/cards/card.ts';
import { parse } from '../domain/validate.ts';
import { allow, allowViewer, senderOf } from './access.ts';
import { jsonBody } from './body.ts';
import { explain } from './errors.ts';
import { streamEvents, whileConnected } from './event-stream.ts';

const ANSWERS_AT_ONCE = 8;

const filterQuery = z.object({
  type: z.enum(CARD_TYPES).optional(),
  agent: z.string().optional(),
  q: z.string().max(500).optional(),
  since: z.iso
    .datetime({ offset: true, error: 'give a time, such as 2027-01-31T07:00:00Z' })
    .transform((time) => new Date(time).toISOString())
    .optional(),
});
const listQuery = filterQuery.extend({
  status: z.enum([...CARD_STATUSES, 'all']).optional(),
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: z.string().optional(),
});
const bulkBody = z.strictObject({ answers: z.array(writtenAnswer.extend({ id: z.string() })).max(500) });

/** The Inbox of the whole namespace, for its owner. */
export function cardRoutes(inbox: Inbox, client: Client): Router {
  const { cards } = inbox;
  const router = Router();

  router.route('/api/cards/:id/attachments/:index').get(allowViewer, async (request, response) => {
    const { name, content } = await readAttachment(
      client,
      await cards.asMade(request.params.id),
      Number(request.params.index),
    );
    // Always a download: an agent's HTML must never run as one of our pages.
    response.attachment(name).type('application/octet-stream').send(content);
  });

  router.use('/api/cards', allow('owner'), jsonBody);

  router.get('/api/cards', async (request, response) => {
    const { limit, cursor, status, ...filter } = parse(listQuery, request.query);
    response.json(await inbox.list({ ...filter, status: status === 'all' ? undefined : status }, limit, cursor));
  });

  router.get('/api/cards/counts', async (request, response) => {
    response.json(await inbox.tally(parse(filterQuery, request.query)));
  });

  router.get('/api/cards/events', async (_request, response) => {
    const changes = await inbox.watch(whileConnected(response));
    await streamEvents(response, async function* () {
      for await (const [card] of changes) yield { data: card };
    });
  });

  router.post('/api/cards', async (request, response) => {
    const { answers } = parse(bulkBody, request.body ?? {});
    const answerOne = async ({ id, ...answer }: (typeof answers)[number]): Promise<object> => {
      try {
        return { id, status: 200, ...(await cards.answer(id, answer, senderOf(request, response))) };
      } catch (failure) {
        const [status, error] = explain(failure as Error);
        return { id, status, error, card: failure instanceof AlreadySettledError ? failure.card : undefined };
      }
    };
    response.json({ results: await pMap(answers, answerOne, { concurrency: ANSWERS_AT_ONCE }) });
  });

  router.get('/api/cards/:id', async (request, response) => {
    response.json(await cards.get(request.params.id));
  });

  router.post('/api/cards/:id', async (request, response) => {
    const answer = parse(writtenAnswer, request.body ?? {});
    response.json(await cards.answer(request.params.id, answer, senderOf(request, response)));
  });

  return router;
}
