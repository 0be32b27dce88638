import { randomUUID } from 'node:crypto';
import type { Request, Router } from 'express';
import * as z from 'zod';
import { followDraft, followRun, runResult } from '../client/runs/follow.ts';
import type { Runs } from '../client/runs/runs.ts';
import { ConflictError } from '../domain/errors.ts';
import { isShallow, TOO_DEEP } from '../domain/nesting.ts';
import type { Run, RunRequest } from '../domain/run/events.ts';
import { endOf, type RunHistory } from '../domain/run/summary.ts';
import { parse } from '../domain/validate.ts';
import { callerOf, identityOf } from './access.ts';
import { jsonTextOf } from './body.ts';
import { type EventSource, streamEvents, whileConnected } from './event-stream.ts';
import { memberJson } from './exact-json.ts';
import { type Call, newRoutes, pageSize } from './routes.ts';

const CONVERSATION_CHARACTERS = 80;

const chatBody = z.object({
  message: z.string('give the message as text').regex(/\S/, 'the message is blank'),
  conversation: z.union([z.string(), z.number().transform(String)]).nullish(),
});
const runBody = z
  .looseObject({ input: z.unknown().refine(isShallow, TOO_DEEP).optional() })
  .refine((body) => 'input' in body || Object.keys(body).length === 0, 'Send the input as {"input": "…"}.');
const startQuery = z.object({ wait: z.stringbool().default(true).describe('true (the default) or false') });
const listQuery = z.object({
  limit: pageSize,
  cursor: z.coerce.number().int().min(0).optional(),
});
const eventPosition = z.coerce.number('Last-Event-ID and "after" take the id of an event').int().min(0).default(0);
const eventsQuery = z.object({
  after: eventPosition,
  drafts: z.stringbool().default(false).describe('With true, a chat run also sends the text that is being written'),
});

const starting = {
  query: startQuery,
  headers: { 'Idempotency-Key': 'Gives one run, however often it is sent.' },
  gives: 'Run',
  otherwise: {
    202: 'With `wait=false`: `{id, conversation}`, as soon as the run is stored.',
    409: 'The Idempotency-Key came with another input before.',
    429: 'The backlog is full.',
  },
} as const;

export function runRoutes(
  base: '/api' | '/api/agents/:name',
  role: 'caller' | 'owner',
  runsOf: (request: Request) => Runs,
): Router {
  const routes = newRoutes(role);
  const runsPath = ({ params }: Request): string =>
    `${base.replace(':name', encodeURIComponent(String(params.name)))}/runs`;
  const historyOf = ({ params, request, response }: Call<'id'>): RunHistory =>
    runsOf(request).store.get(params.id, callerOf(response));

  routes.post(`${base}/chat`, { summary: 'Send a chat message', body: chatBody, ...starting }, (call) => {
    const named = call.body.conversation?.slice(0, CONVERSATION_CHARACTERS);
    return start(call, { input: call.body.message, source: 'chat', conversation: named || randomUUID() });
  });

  routes.post(`${base}/runs`, { summary: 'Start a run', body: runBody, ...starting }, (call) => {
    const input = call.body.input ?? '';
    const text = typeof input === 'string' ? input : memberJson(jsonTextOf(call.request), 'input');
    return start(call, { input: text, source: 'api', conversation: null });
  });

  routes.get(
    `${base}/runs`,
    { summary: 'List runs', query: listQuery, gives: 'RunSummaries' },
    ({ query, request, response }) => {
      const page = runsOf(request).store.list({ ...query, caller: callerOf(response) });
      if (page.next !== undefined)
        response.links({ next: `${runsPath(request)}?limit=${query.limit}&cursor=${page.next}` });
      return page.runs;
    },
  );

  routes.get(`${base}/runs/:id`, { summary: 'Read a run', gives: 'The lines of its log, as an array.' }, historyOf);

  routes.get(
    `${base}/runs/:id/events`,
    {
      summary: 'Follow a run',
      query: eventsQuery,
      headers: { 'Last-Event-ID': 'Takes the place of `after`.' },
      gives: 'The lines of its log, up to `end`.',
      mediaType: 'text/event-stream',
      otherwise: { 204: 'You have had its `end`.' },
    },
    async (call) => {
      const { params, query, request, response } = call;
      const { store } = runsOf(request);
      const after = parse(eventPosition, request.get('last-event-id') ?? query.after);
      // 204 is what tells a browser's EventSource to stop reconnecting.
      if (endOf(historyOf(call).slice(0, after))) return void response.status(204).end();
      const events: EventSource = async function* (signal) {
        let id = 0;
        for await (const data of followRun(store, params.id, signal)) if (++id > after) yield { id, data };
      };
      const drafts: EventSource = async function* (signal) {
        for await (const data of followDraft(store, params.id, signal)) yield { data };
      };
      await streamEvents(response, events, ...(query.drafts ? [drafts] : []));
    },
  );

  routes.post(
    `${base}/runs/:id/retry`,
    {
      summary: "Start a new run with this one's input",
      status: 202,
      gives: '`{id, conversation}` of the new run.',
      otherwise: { 409: 'It has not ended.' },
    },
    async (call) => {
      const [{ conversation }] = historyOf(call);
      const { id } = await runsOf(call.request).retry(call.params.id, false);
      call.response.location(`${runsPath(call.request)}/${id}`);
      return { id, conversation };
    },
  );

  routes.post(
    `${base}/runs/:id/cancel`,
    { summary: 'Cancel a run', status: 202, gives: '`{id}`.', otherwise: { 409: 'It has ended.' } },
    async (call) => {
      historyOf(call);
      await runsOf(call.request).cancel(call.params.id, identityOf(call.response).name);
      return { id: call.params.id };
    },
  );

  async function start(
    { query, request, response }: Call<never, { wait: boolean }>,
    asked: RunRequest,
  ): Promise<Run | undefined> {
    const runs = runsOf(request);
    const key = request.get('idempotency-key');
    const { id, repeated } = await runs.start(
      { ...asked, caller: callerOf(response) },
      { key: key ? `api:${key}` : undefined },
    );
    const { input, conversation } = repeated ? runs.store.get(id)[0] : asked;
    if (input !== asked.input) {
      throw new ConflictError(
        `This Idempotency-Key started run ${id}, with another input. Use a new key for a new input.`,
      );
    }
    response.location(`${runsPath(request)}/${id}`);
    if (!query.wait) return void response.status(202).json({ id, conversation });
    return runResult(runs.store, id, { signal: whileConnected(response) });
  }

  return routes.router;
}
