import type { Client } from '@temporalio/client';
import type { Router } from 'express';
import pMap from 'p-map';
import * as z from 'zod';
import { readAttachment } from '../client/cards/attachments.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import { writtenAnswer } from '../domain/cards/answer.ts';
import { CARD_STATUSES, CARD_TYPES } from '../domain/cards/card.ts';
import type { Log } from '../worker/log.ts';
import { senderOf } from './access.ts';
import { failureOf } from './errors.ts';
import { streamEvents, whileConnected } from './event-stream.ts';
import { newRoutes, pageSize } from './routes.ts';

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
  limit: pageSize,
  cursor: z.string().optional(),
});
const bulkBody = z.strictObject({ answers: z.array(writtenAnswer.extend({ id: z.string() })).max(500) });

/** The Inbox of the whole namespace, for its owner. */
export function cardRoutes(inbox: Inbox, client: Client, log: Log): Router {
  const { cards } = inbox;
  const routes = newRoutes('owner');

  routes.get(
    '/api/cards/:id/attachments/:index',
    {
      summary: 'Download an attachment, numbered from 0',
      role: 'viewer',
      gives: 'The file.',
      mediaType: 'application/octet-stream',
    },
    async ({ params, response }) => {
      const { name, content } = await readAttachment(client, await cards.asMade(params.id), Number(params.index));
      // Always a download: an agent's HTML must never run as one of our pages.
      response.attachment(name).type('application/octet-stream').send(content);
    },
  );

  routes.get('/api/cards', { summary: 'List cards', query: listQuery, gives: 'CardPage' }, ({ query }) => {
    const { limit, cursor, status, ...filter } = query;
    return inbox.list({ ...filter, status: status === 'all' ? undefined : status }, limit, cursor);
  });

  routes.get(
    '/api/cards/counts',
    { summary: 'Count cards', query: filterQuery, gives: '`{counts, agents}`: matches by status, and who has cards.' },
    ({ query }) => inbox.tally(query),
  );

  routes.get(
    '/api/cards/events',
    { summary: 'Follow the Inbox', gives: 'Each card that appears or changes.', mediaType: 'text/event-stream' },
    async ({ response }) => {
      const changes = await inbox.watch(whileConnected(response));
      await streamEvents(response, async function* () {
        for await (const [card] of changes) yield { data: card };
      });
    },
  );

  routes.post(
    '/api/cards',
    { summary: 'Answer several cards', body: bulkBody, gives: '`{results: [{id, status, card or error}]}`.' },
    async ({ body: { answers }, request, response }) => {
      const answerOne = async ({ id, ...answer }: (typeof answers)[number]): Promise<object> => {
        try {
          return { id, status: 200, ...(await cards.answer(id, answer, senderOf(request, response))) };
        } catch (failure) {
          return { id, ...failureOf(failure as Error, request, log) };
        }
      };
      return { results: await pMap(answers, answerOne, { concurrency: ANSWERS_AT_ONCE }) };
    },
  );

  routes.get('/api/cards/:id', { summary: 'Read a card', gives: 'Card' }, ({ params }) => cards.get(params.id));

  routes.post(
    '/api/cards/:id',
    { summary: 'Answer a card', body: writtenAnswer, gives: 'Answered', otherwise: { 409: 'It was settled already.' } },
    ({ params, body, request, response }) => cards.answer(params.id, body, senderOf(request, response)),
  );

  return routes.router;
}
