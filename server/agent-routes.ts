import type { Request, Router } from 'express';
import * as z from 'zod';
import { Memory } from '../activities/state/memory.ts';
import type { Directory } from '../client/agent/directory.ts';
import { pause, resume } from '../client/agent/holds.ts';
import type { LocalAgent } from '../client/agent/local-agent.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import { placeOf } from '../client/runs/catalog.ts';
import { feedOf } from '../domain/cards/feed.ts';
import { NotFoundError } from '../domain/errors.ts';
import { RUN_STATUSES } from '../domain/run/listing.ts';
import { identityOf } from './access.ts';
import { grantRoutes } from './grant-routes.ts';
import { newRoutes, pageSize } from './routes.ts';
import { runRoutes } from './run-routes.ts';

const EVERY_AGENT = '-';

const limitQuery = z.object({ limit: pageSize });
const pageQuery = limitQuery.extend({ q: z.string().max(500).optional() });
const historyQuery = pageQuery.extend({
  status: z.enum(RUN_STATUSES).optional(),
  conversation: z.string().optional(),
  cursor: z.string().optional(),
});

/** `/api/agents`, the same on an agent's own server and on the manager. */
export function agentRoutes(directory: Directory, inbox: Inbox): Router {
  const routes = newRoutes('owner');
  const named = ({ params }: Request): LocalAgent => directory.get(String(params.name));
  const chosen = (request: Request): LocalAgent[] =>
    request.params.name === EVERY_AGENT ? directory.local() : [named(request)];

  routes.get('/api/agents', { summary: 'List agents', gives: 'Agents' }, () => directory.list());

  routes.get(
    `/api/agents/${EVERY_AGENT}/feed`,
    { summary: 'List the cards that Home shows', query: limitQuery, gives: '`{waiting, waitingTotal, news}`.' },
    async ({ query }) => {
      const { cards } = await inbox.list({ agent: directory.only?.name }, Number.POSITIVE_INFINITY);
      return feedOf(cards, query.limit);
    },
  );

  routes.get(
    `/api/agents/${EVERY_AGENT}/runs/:id`,
    { summary: 'Find whose run it is', gives: '`{agent}`.' },
    ({ params: { id } }) => {
      const agent = directory.local().find(({ runs }) => runs.store.find(id));
      if (!agent)
        throw new NotFoundError(`No agent here has the run ${JSON.stringify(id)}. Look on its own agent's page.`);
      return { agent: agent.known.name };
    },
  );

  routes.get(
    '/api/agents/:name/history',
    { summary: "Search an agent's runs, or with `-` every agent's", query: historyQuery, gives: 'RunRows' },
    async ({ query: { limit, cursor: before, ...filter }, request }) => {
      const found = await Promise.all(
        chosen(request).map(({ catalog }) => catalog.find({ ...filter, before }, limit + 1)),
      );
      const runs = found.flat().sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1));
      const last = runs.length > limit ? runs[limit - 1] : undefined;
      return { runs: runs.slice(0, limit), next: last && placeOf(last) };
    },
  );

  routes.get(
    '/api/agents/:name/conversations',
    {
      summary: "List the owner's chats with an agent, or with `-` every agent",
      query: limitQuery,
      gives: 'Latest first: `[{id, agent, title, lastAt, status}]`.',
    },
    ({ query: { limit }, request }) => {
      const chats = chosen(request).flatMap(({ catalog }) => catalog.chats(limit));
      return chats.sort((a, b) => b.lastAt.localeCompare(a.lastAt)).slice(0, limit);
    },
  );

  routes.post('/api/agents/:name/pause', { summary: 'Pause an agent', gives: 'Ok' }, ({ request, response }) => {
    pause(named(request).known, identityOf(response).name);
    return { ok: true };
  });

  routes.post('/api/agents/:name/resume', { summary: 'Resume an agent', gives: 'Ok' }, ({ request }) => {
    resume(named(request).known);
    return { ok: true };
  });

  routes.get(
    '/api/agents/:name/memory',
    {
      summary: "Read an agent's memory",
      query: pageQuery,
      gives: '`{pinned, lessons: [{id, heading, text}], total}`.',
    },
    ({ query, request }) => new Memory(named(request).known.stateFolder).page(query),
  );

  routes.delete('/api/agents/:name/memory/:id', { summary: 'Forget a lesson', gives: 'Ok' }, async (call) => {
    await new Memory(named(call.request).known.stateFolder).forget(call.params.id);
    return { ok: true };
  });

  return routes.router.use(
    grantRoutes('/api/agents/:name', (request) => named(request).known.stateFolder),
    runRoutes('/api/agents/:name', 'owner', (request) => named(request).runs),
  );
}
