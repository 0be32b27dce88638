import { type Request, Router } from 'express';
import * as z from 'zod';
import { Memory } from '../activities/state/memory.ts';
import type { Directory } from '../client/agent/directory.ts';
import { pause, resume } from '../client/agent/holds.ts';
import type { LocalAgent } from '../client/agent/local-agent.ts';
import { Grants } from '../client/cards/grants.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import { placeOf } from '../client/runs/catalog.ts';
import { feedOf } from '../domain/cards/feed.ts';
import { NotFoundError } from '../domain/errors.ts';
import { RUN_STATUSES, type RunRows } from '../domain/run/listing.ts';
import { parse } from '../domain/validate.ts';
import { allow, identityOf } from './access.ts';
import { runRoutes } from './run-routes.ts';

const EVERY_AGENT = '-';

const pageQuery = z.object({
  q: z.string().max(500).optional(),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});
const historyQuery = pageQuery.extend({
  status: z.enum(RUN_STATUSES).optional(),
  conversation: z.string().optional(),
  cursor: z.string().optional(),
});

/** `/api/agents`, the same on an agent's own server and on the manager. */
export function agentRoutes(directory: Directory, inbox: Inbox): Router {
  const router = Router().use(allow('owner'));
  const runRouters = new WeakMap<LocalAgent, Router>();
  const named = ({ params }: Request): LocalAgent => directory.get(String(params.name));
  const chosen = (request: Request): LocalAgent[] =>
    request.params.name === EVERY_AGENT ? directory.local() : [named(request)];

  router.get('/', async (_request, response) => {
    response.json(await directory.list());
  });

  router.get(`/${EVERY_AGENT}/feed`, async (request, response) => {
    const { limit } = parse(pageQuery, request.query);
    const { cards } = await inbox.list({ agent: directory.only?.name }, Number.POSITIVE_INFINITY);
    response.json(feedOf(cards, limit));
  });

  router.get(`/${EVERY_AGENT}/runs/:id`, ({ params: { id } }, response) => {
    const agent = directory.local().find(({ runs }) => runs.store.find(id));
    if (!agent)
      throw new NotFoundError(`No agent here has the run ${JSON.stringify(id)}. Look on its own agent's page.`);
    response.json({ agent: agent.known.name });
  });

  router.get('/:name/history', async (request, response) => {
    const { limit, cursor: before, ...filter } = parse(historyQuery, request.query);
    const found = await Promise.all(
      chosen(request).map(({ catalog }) => catalog.find({ ...filter, before }, limit + 1)),
    );
    const runs = found.flat().sort((a, b) => (placeOf(a) < placeOf(b) ? 1 : -1));
    const last = runs.length > limit ? runs[limit - 1] : undefined;
    response.json({ runs: runs.slice(0, limit), next: last && placeOf(last) } satisfies RunRows);
  });

  router.get('/:name/conversations', (request, response) => {
    const { limit } = parse(pageQuery, request.query);
    const chats = chosen(request).flatMap(({ catalog }) => catalog.chats(limit));
    response.json(chats.sort((a, b) => b.lastAt.localeCompare(a.lastAt)).slice(0, limit));
  });

  router.post('/:name/pause', (request, response) => {
    pause(named(request).known, identityOf(response).name);
    response.json({ ok: true });
  });

  router.post('/:name/resume', (request, response) => {
    resume(named(request).known);
    response.json({ ok: true });
  });

  router.get('/:name/memory', (request, response) => {
    response.json(new Memory(named(request).known.stateFolder).page(parse(pageQuery, request.query)));
  });

  router.delete('/:name/memory/:id', async (request, response) => {
    await new Memory(named(request).known.stateFolder).forget(request.params.id);
    response.json({ ok: true });
  });

  router.get('/:name/grants', (request, response) => {
    response.json(new Grants(named(request).known.stateFolder).list());
  });

  router.delete('/:name/grants/:id', async (request, response) => {
    await new Grants(named(request).known.stateFolder).revoke(request.params.id, identityOf(response).name);
    response.json({ ok: true });
  });

  router.use('/:name', (request, response, next) => {
    const agent = named(request);
    const routes = runRouters.get(agent) ?? runRoutes(agent.runs);
    runRouters.set(agent, routes);
    routes(request, response, next);
  });

  return Router().use('/api/agents', router);
}
