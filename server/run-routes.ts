import { randomUUID } from 'node:crypto';
import { type Request, type Response, Router } from 'express';
import * as z from 'zod';
import { followDraft, followRun, runResult } from '../client/runs/follow.ts';
import type { Runs } from '../client/runs/runs.ts';
import { ConflictError } from '../domain/errors.ts';
import { isShallow, TOO_DEEP } from '../domain/nesting.ts';
import type { RunRequest } from '../domain/run/events.ts';
import { endOf } from '../domain/run/summary.ts';
import { parse } from '../domain/validate.ts';
import { allow, callerOf, identityOf } from './access.ts';
import { jsonBody } from './body.ts';
import { type EventSource, streamEvents, whileConnected } from './event-stream.ts';

const CONVERSATION_CHARACTERS = 80;

const chatBody = z.object({
  message: z.string('give the message as text').regex(/\S/, 'the message is blank'),
  conversation: z.union([z.string(), z.number().transform(String)]).nullish(),
});
const runBody = z
  .looseObject({ input: z.unknown().refine(isShallow, TOO_DEEP).optional() })
  .refine((body) => 'input' in body || Object.keys(body).length === 0, 'Send the input as {"input": "…"}.');
const startQuery = z.object({ wait: z.stringbool().default(true) });
const eventsQuery = z.object({ drafts: z.stringbool().default(false) });
const listQuery = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: z.coerce.number().int().min(0).optional(),
});
const eventPosition = z.coerce.number('Last-Event-ID and "after" take the id of an event').int().min(0).default(0);

/** For mounting at `/api`, and under an agent's name. */
export function runRoutes(runs: Runs): Router {
  const { store } = runs;
  const router = Router().use(['/chat', '/runs'], allow('owner', 'caller'), jsonBody);

  router.post('/chat', (request, response) => {
    const { message, conversation } = parse(chatBody, request.body ?? {});
    const named = conversation?.slice(0, CONVERSATION_CHARACTERS);
    return start(request, response, { input: message, source: 'chat', conversation: named || randomUUID() });
  });

  router.post('/runs', (request, response) => {
    const input = parse(runBody, request.body ?? {}).input ?? '';
    const text = typeof input === 'string' ? input : JSON.stringify(input);
    return start(request, response, { input: text, source: 'api', conversation: null });
  });

  router.get('/runs', (request, response) => {
    const query = parse(listQuery, request.query);
    const page = store.list({ ...query, caller: callerOf(response) });
    if (page.next !== undefined)
      response.links({ next: `${request.baseUrl}/runs?limit=${query.limit}&cursor=${page.next}` });
    response.json(page.runs);
  });

  router.get('/runs/:id', (request, response) => {
    response.json(store.get(request.params.id, callerOf(response)));
  });

  router.get('/runs/:id/events', async (request, response) => {
    const history = store.get(request.params.id, callerOf(response));
    const after = parse(eventPosition, request.get('last-event-id') ?? request.query.after);
    // 204 is what tells a browser's EventSource to stop reconnecting.
    if (endOf(history.slice(0, after))) return void response.status(204).end();
    const events: EventSource = async function* (signal) {
      let id = 0;
      for await (const data of followRun(store, request.params.id, signal)) if (++id > after) yield { id, data };
    };
    const drafts: EventSource = async function* (signal) {
      for await (const data of followDraft(store, request.params.id, signal)) yield { data };
    };
    await streamEvents(response, events, ...(parse(eventsQuery, request.query).drafts ? [drafts] : []));
  });

  router.post('/runs/:id/retry', async (request, response) => {
    const [{ conversation }] = store.get(request.params.id, callerOf(response));
    const { id } = await runs.retry(request.params.id, false);
    response.location(`${request.baseUrl}/runs/${id}`).status(202).json({ id, conversation });
  });

  router.post('/runs/:id/cancel', async (request, response) => {
    store.get(request.params.id, callerOf(response));
    await runs.cancel(request.params.id, identityOf(response).name);
    response.status(202).json({ id: request.params.id });
  });

  async function start(request: Request, response: Response, asked: RunRequest): Promise<void> {
    const { wait } = parse(startQuery, request.query);
    const key = request.get('idempotency-key');
    const { id, repeated } = await runs.start(
      { ...asked, caller: callerOf(response) },
      { key: key ? `api:${key}` : undefined },
    );
    const { input, conversation } = repeated ? store.get(id)[0] : asked;
    if (input !== asked.input) {
      throw new ConflictError(
        `This Idempotency-Key started run ${id}, with another input. Use a new key for a new input.`,
      );
    }
    response.location(`${request.baseUrl}/runs/${id}`);
    if (wait) response.json(await runResult(store, id, { signal: whileConnected(response) }));
    else response.status(202).json({ id, conversation });
  }

  return router;
}
