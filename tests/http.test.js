import { once } from 'node:events';
import { request } from 'node:http';
import { createParser } from 'eventsource-parser';
import { until } from '../harness/until.ts';
import { submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const quick = { memory: false, loop: { plan: false, check: false } };
const bearer = (token) => ({ authorization: `Bearer ${token}` });

test("answers in the original's shapes, and pages its list", async () => {
  const agent = t.agent({ ...quick, triggers: [{ every: '10h' }] });
  const server = await t.sandbox.serve(agent.folder);
  const health = { ok: true, agent: agent.name, engine: 'claude', running: null, triggers: ['every 10h'] };
  expect((await server.get('/api/health', bearer(''))).body).toEqual(health);

  const shape = { id: expect.stringMatching(/^[a-z0-9]+-[0-9a-f]{6}$/), status: 'done', result: 'The work is done.' };
  const figures = { costUsd: expect.any(Number), ms: expect.any(Number) };
  const chat = await server.post('/api/chat', { message: 'one', conversation: 'c'.repeat(99) });
  expect(chat.body).toEqual({ ...shape, ...figures, source: 'chat', conversation: 'c'.repeat(80) });
  // As `curl -d` sends it.
  const run = await server.post('/api/runs', { input: 'two' }, { 'content-type': 'application/x-www-form-urlencoded' });
  expect(run.body).toEqual({ ...shape, ...figures, source: 'api', conversation: null });
  await server.post('/api/runs', '');

  const page = await server.get('/api/runs?limit=2');
  expect(page.body).toMatchObject([
    { input: '' },
    { ...shape, input: 'two', source: 'api', startedAt: expect.any(String) },
  ]);
  const last = await server.get(/<(.*)>; rel="next"/.exec(page.headers.get('link'))[1]);
  expect([last.body.map(({ input }) => input), last.headers.get('link')]).toEqual([['one'], null]);
  expect((await server.get(`/api/runs/${run.body.id}`)).body).toEqual(agent.log(run.body.id));

  const sent = '\uFEFF{"n": 1, "input": { "id": 9007199254740993, "2": [-1.50e3, null], "input": "n1 \\u00e9\\"" }}';
  for (const charset of ['utf-8', 'utf-16le']) {
    const headers = { 'content-type': `application/json; charset=${charset}` };
    const { body } = await server.request('/api/runs', { method: 'POST', headers, body: Buffer.from(sent, charset) });
    expect(agent.log(body.id)[0].input).toBe('{"id":9007199254740993,"2":[-1.50e3,null],"input":"n1 é\\""}');
  }
});

test('errors are JSON, name their cause and start nothing', async () => {
  const server = await t.sandbox.serve(t.agent(quick).folder);
  const cases = [
    [server.post('/api/chat', { message: ' ' }), 400, 'message: the message is blank'],
    [server.post('/api/runs', '{"input": '), 400, 'must be a JSON object'],
    [server.post('/api/runs', { inptu: 'x' }), 400, 'Send the input as'],
    [server.post('/api/runs?wait=perhaps'), 400, 'wait:'],
    [server.post('/api/runs', { input: 'x'.repeat(3e6) }), 413, '2 MB'],
    [server.get('/api/runs?limit=0'), 400, 'limit:'],
    [server.get('/api/runs/..%2F..%2Fmemory'), 404, 'There is no run'],
    [server.get('/api/runs/%zz'), 400, 'decode'],
    [server.get('/nowhere'), 404, 'There is no route GET /nowhere'],
  ];
  for (const [answer, status, text] of cases)
    expect(await answer).toMatchObject({ status, body: { error: expect.stringContaining(text) } });
  expect((await server.get('/api/runs')).body).toEqual([]);
});

test('an Idempotency-Key gives one run, at once and after a restart', async () => {
  const agent = t.agent(quick);
  const key = { 'idempotency-key': 'order-17' };
  let server = await t.sandbox.serve(agent.folder);
  const answers = await Promise.all([1, 2, 3].map(() => server.post('/api/runs', { input: 'x' }, key)));
  await server.stop('SIGKILL');
  server = await t.sandbox.serve(agent.folder);
  answers.push(await server.post('/api/runs', { input: 'x' }, key));

  expect(new Set(answers.map(({ body }) => JSON.stringify(body))).size).toBe(1);
  expect(t.steps()).toEqual(['act']);
  expect((await server.post('/api/runs', { input: 'y' }, key)).status).toBe(409);
});

test('a 1 MB input and a 1 MB result come through whole', async () => {
  const server = await t.sandbox.serve(t.agent(quick).folder);
  t.model.script = ({ input }) => input.toUpperCase();
  const input = 'äb '.repeat(250_000).trim();
  expect((await server.post('/api/runs', { input })).body.result === input.toUpperCase()).toBe(true);
});

test('a caller that disconnects does not stop the run, and the event stream resumes where it broke', async () => {
  const agent = t.agent();
  const server = await t.sandbox.serve(agent.folder);
  let release;
  t.model.script = ({ step }) => (step === 'act' ? new Promise((resolve) => (release = resolve)) : undefined);
  const headers = bearer(t.sandbox.env.AGENTKIT_TOKEN);
  const caller = request(`${server.url}/api/runs`, { method: 'POST', headers }).on('error', () => {});
  caller.end();
  await until(() => release);
  caller.destroy();
  const { id } = (await server.get('/api/health')).body.running;

  const events = [];
  const read = async (more, isLast) => {
    const response = await fetch(`${server.url}/api/runs/${id}/events`, { headers: { ...headers, ...more } });
    const parser = createParser({ onEvent: (event) => events.push(event) });
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      parser.feed(text);
      if (isLast?.()) break;
    }
  };
  await read({}, () => events.some(({ data }) => JSON.parse(data).type === 'plan'));
  const rest = read({ 'last-event-id': events.at(-1).id });
  release();
  await rest;

  expect(events.map(({ data }) => JSON.parse(data))).toEqual(agent.log(id));
  expect(agent.log(id).at(-1).status).toBe('done');
  expect((await server.get(`/api/runs/${id}/events?after=${events.at(-1).id}`)).status).toBe(204);
});

test('tokens have roles, a caller sees only its own, and a revoked token stops at once', async () => {
  const server = await t.sandbox.serve(t.agent(quick).folder);
  const create = async (...args) => bearer((await t.sandbox.cli(['token', 'create', ...args])).stdout.trim());
  const [caller, reporter] = [await create('ci'), await create('far', '--role', 'reporter')];
  const owners = (await server.post('/api/chat', { message: "the owner's words", conversation: 'shared' })).body.id;
  const callers = (await server.post('/api/chat', { message: 'hello', conversation: 'shared' }, caller)).body.id;

  expect(t.model.requests.at(-1).body).not.toContain("the owner's words");
  expect((await server.get('/api/runs', caller)).body.map(({ id }) => id)).toEqual([callers]);
  expect((await server.get('/api/runs')).body.map(({ id }) => id)).toEqual([callers, owners]);
  const statuses = [
    server.get(`/api/runs/${owners}`, caller),
    server.get(`/api/runs/${owners}/events`, caller),
    server.post(`/api/runs/${owners}/cancel`, {}, caller),
    server.get('/api/runs', reporter),
    server.get('/api/runs', bearer('guess')),
    server.get('/API/RUNS/', { authorization: '' }),
  ];
  expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([404, 404, 404, 403, 401, 401]);

  expect((await t.sandbox.cli(['token', 'list'])).stdout).toMatch(/ci +caller.*\nfar +reporter/);
  expect(t.filesHolding(caller.authorization.slice(7))).toEqual([]);
  await t.sandbox.cli(['token', 'revoke', 'ci']);
  expect((await server.get('/api/runs', caller)).status).toBe(401);
});

test('the sign-in link works once, and its cookie is no use to another site or port', async () => {
  const server = await t.sandbox.serve(t.agent(quick).folder);
  const [, link] = /sign in: (\S+)/.exec(server.stderr);
  const { headers } = await server.get(link);
  expect(headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Strict/);
  expect((await server.get(link)).status).toBe(401);

  // Whatever listens on another port of this host is sent the cookie.
  const cookie = headers.get('set-cookie').split(';')[0];
  expect((await server.get('/api/temporal', { authorization: '', cookie })).status).toBe(200);
  // The UI shares the pages' origin, and this route of it shows whatever its address holds.
  const rendering = await until(async () => {
    const answer = await server.get('/temporal/render?content=x', { authorization: '', cookie });
    return answer.status === 200 && answer;
  });
  expect(rendering.headers.get('content-security-policy')).toMatch(/^sandbox allow-same-origin; /);
  for (const stolen of [{ authorization: '', cookie }, bearer(cookie.split('=')[1])]) {
    expect((await server.post('/api/cards', { answers: [] }, stolen)).status).toBe(401);
    expect((await server.post('/api/runs', {}, stolen)).status).toBe(401);
  }

  const browser = bearer(headers.get('location').split('#token=')[1]);
  await submit(server, 'mine', { ...browser, origin: server.url });
  for (const origin of ['https://example.com', 'http://127.0.0.1:1', 'null']) {
    expect((await server.post('/api/runs', {}, { ...browser, origin })).status).toBe(403);
  }
  const [rebound] = await once(
    request(`${server.url}/api/health`, { headers: { host: 'example.com' } }).end(),
    'response',
  );
  expect(rebound.resume().statusCode).toBe(403);
});
