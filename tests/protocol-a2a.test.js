import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { ListTasksRequest, SendMessageRequest, Task, TaskState } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';
import { until } from '../harness/until.ts';
import { askingFor, NEVER, pending, submit, useSandbox } from './support/agents.js';
import { CLIENTS, GATED } from './support/protocols.js';

const context = useSandbox();
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const echo = ({ step, input }) => {
  if (step === 'check' && input === 'too hard') return '{"done": false, "remaining": "all"}';
  if (step === 'act') return input === 'hang' ? NEVER : `Did: ${input}`;
};

async function serve(spec, script = echo) {
  const agent = context.agent(spec);
  context.model.script = script;
  return { agent, server: await context.sandbox.serve(agent.folder) };
}

function fetchAs(token = context.sandbox.env.AGENTKIT_TOKEN) {
  return (url, init) => fetch(url, { ...init, headers: { ...init?.headers, ...bearer(token) } });
}

function connect(server, token) {
  const transports = [new JsonRpcTransportFactory({ fetchImpl: fetchAs(token) })];
  return new ClientFactory({ transports }).createFromUrl(server.url);
}

function saying(text, { configuration, ...more } = {}) {
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more };
  return SendMessageRequest.fromJSON({ message, configuration });
}

async function rpc(server, method, params, headers) {
  const { status, body } = await server.post('/a2a', { jsonrpc: '2.0', id: 1, method, params }, headers);
  expect(status).toBe(200);
  return body.result ?? body.error;
}

async function all(stream) {
  const events = [];
  for await (const event of stream) events.push(event);
  return events;
}

async function newToken(name, role = 'caller') {
  return (await context.sandbox.cli(['token', 'create', name, '--role', role])).stdout.trim();
}

test('the 1.x client sends, follows up, streams, lists and cancels', async () => {
  const { agent, server } = await serve({ loop: { maxSteps: 1 } });
  const client = await connect(server);
  const opening = saying('apples', { messageId: 'first' });
  const [task, repeat] = await Promise.all([client.sendMessage(opening), client.sendMessage(opening)]);
  const { id, contextId } = task;
  expect(repeat).toEqual(task);
  expect(context.steps()).toEqual(['plan', 'act', 'check', 'reflect']);
  expect(Task.toJSON(task)).toMatchObject({
    status: { state: 'TASK_STATE_COMPLETED' },
    artifacts: [{ parts: [{ text: 'Did: apples' }] }],
    history: [{ messageId: 'first', role: 'ROLE_USER' }, { role: 'ROLE_AGENT' }],
  });
  expect(agent.log(id)[0]).toMatchObject({ source: 'a2a', conversation: `a2a:${contextId}` });
  expect((await client.getTask({ id, historyLength: 1 })).history).toEqual(task.history.slice(1));
  await expect(client.sendMessage(saying('pears', { messageId: 'first' }))).rejects.toThrow(/an id of its own/);

  const events = (await all(client.sendMessageStream(saying('too hard', { contextId })))).map(({ payload }) => payload);
  expect(context.model.requests.at(-1).body).toContain('Did: apples');
  expect(events.map(({ $case }) => $case).join()).toMatch(/^task(,statusUpdate)+,artifactUpdate,statusUpdate$/);
  expect(events.at(-1).value).toMatchObject({
    status: { state: TaskState.TASK_STATE_FAILED },
    metadata: { agentkit: { status: 'partial' } },
  });

  const open = await client.sendMessage(saying('hang', { configuration: { returnImmediately: true } }));
  expect((await client.cancelTask({ id: open.id })).status.state).toBe(TaskState.TASK_STATE_CANCELED);
  await expect(client.cancelTask({ id })).rejects.toMatchObject({ name: 'TaskNotCancelableError' });
  await expect(all(client.resubscribeTask({ id }))).rejects.toThrow(/has ended/);

  const list = (query) => client.listTasks(ListTasksRequest.fromJSON(query));
  const ids = ({ tasks }) => tasks.map((one) => one.id);
  const page = await list({ pageSize: 2 });
  expect([page.totalSize, ...ids(page)]).toEqual([3, open.id, events[0].value.id]);
  expect(await list({ pageToken: page.nextPageToken })).toMatchObject({ tasks: [{ id }], nextPageToken: '' });
  expect(ids(await list({ contextId, status: 'TASK_STATE_COMPLETED' }))).toEqual([id]);
});

test("the 0.3 client and the original's short requests work, and a caller sees only its own", async () => {
  const { agent, server } = await serve({ title: 'Greeter' });
  for (const path of ['agent.json', 'agent-card.json']) {
    expect(await (await fetch(`${server.url}/.well-known/${path}`)).json()).toMatchObject({
      protocolVersion: '0.3.0',
      name: 'Greeter',
      url: `${server.url}/a2a`,
      skills: [{ id: agent.name, description: 'Do the job.', tags: ['claude'] }],
      securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } },
      security: [{ bearer: [] }],
    });
  }
  const [ann, bob, reporter] = await Promise.all([newToken('ann'), newToken('bob'), newToken('far', 'reporter')]);
  expect((await server.post('/a2a', {}, bearer('wrong'))).status).toBe(401);
  expect((await server.post('/a2a', {}, bearer(reporter))).status).toBe(403);

  const { A2AClient } = await import(join(CLIENTS, 'a2a-sdk-0.3/dist/client/index.js'));
  const old = await A2AClient.fromCardUrl(`${server.url}/.well-known/agent-card.json`, { fetchImpl: fetchAs(ann) });
  const message = (text) => ({
    message: { kind: 'message', messageId: text, contextId: 'shared', role: 'user', parts: [{ kind: 'text', text }] },
  });
  const { result: task } = await old.sendMessage(message("Ann's secret"));
  expect(task).toMatchObject({ kind: 'task', status: { state: 'completed' } });
  expect((await old.getTask({ id: task.id })).result).toEqual(task);
  const streamed = await all(old.sendMessageStream(message('more')));
  expect(streamed.at(-1)).toMatchObject({ kind: 'status-update', final: true, status: { state: 'completed' } });

  const parts = ['one', 'two'].map((text) => ({ type: 'text', text }));
  const said = [{ kind: 'text', text: 'Did: one\ntwo' }];
  const bobs = await rpc(server, 'message/send', { message: { parts, contextId: 'shared' } }, bearer(bob));
  expect(bobs).toMatchObject({
    kind: 'task',
    contextId: 'shared',
    status: { state: 'completed', message: { kind: 'message', role: 'agent', parts: said } },
    artifacts: [{ parts: said }],
  });
  expect(context.model.requests.at(-1).body).not.toContain("Ann's secret");
  for (const method of ['tasks/get', 'tasks/cancel'])
    expect((await rpc(server, method, { id: task.id }, bearer(bob))).code).toBe(-32001);
  const listed = async (token) => (await (await connect(server, token)).listTasks(ListTasksRequest.fromJSON({}))).tasks;
  expect(await listed(bob)).toMatchObject([{ id: bobs.id }]);
  expect(await listed()).toHaveLength(3);
});

test('a task shows its wait for the owner, outlives a kill -9, and cannot be approved by its caller', async () => {
  const script = askingFor([['mcp__desk__send', { to: 'ann' }]], () => 'Sent it.');
  const { agent, server } = await serve(GATED, script);
  const token = await newToken('patient');
  const before = await connect(server, token);
  const { id } = await before.sendMessage(saying('write', { configuration: { returnImmediately: true } }));
  await until(async () => (await before.getTask({ id })).metadata.agentkit.status === 'waiting');
  await expect(before.sendMessage(saying('approve', { taskId: id }))).rejects.toThrow(/takes one message/);
  await server.stop('SIGKILL');

  const restarted = await context.sandbox.serve(agent.folder);
  const stream = (await connect(restarted, token)).resubscribeTask({ id });
  expect(Task.toJSON((await stream.next()).value.payload.value).status).toMatchObject({
    state: 'TASK_STATE_WORKING',
    message: { parts: [{ text: 'Waiting for the owner: Approve desk: send?' }] },
  });
  const [card] = await pending(restarted, agent, 1);
  const approve = (headers) => restarted.post(`/api/cards/${card.id}`, { action: 'approve' }, headers);
  expect((await approve(bearer(token))).status).toBe(403);
  await approve();
  expect((await all(stream)).at(-1).payload.value.status.state).toBe(TaskState.TASK_STATE_COMPLETED);
  expect(agent.sent()).toEqual([{ to: 'ann' }]);
});

test('bad calls and a full backlog get errors of their own, and start nothing', async () => {
  const { server } = await serve({ limits: { backlog: 1 } });
  const send = (...parts) => rpc(server, 'message/send', { message: { parts } });
  const codes = async (calls) => (await Promise.all(calls)).map(({ code }) => code);
  expect(await codes([send(), send({ kind: 'text' }), rpc(server, 'message/send', {})])).toEqual([
    -32602, -32602, -32602,
  ]);
  expect((await send({ kind: 'file', file: { bytes: 'aGk=' } })).code).toBe(-32005);
  expect(await send({ kind: 'text', text: 'x'.repeat(3e6) })).toEqual({
    code: -32600,
    message: 'The body is over the limit of 2 MB.',
  });
  expect((await server.post('/a2a', '{')).body.error.code).toBe(-32700);
  expect((await rpc(server, 'tasks/unknown')).code).toBe(-32601);
  expect((await rpc(server, 'GetTask', { id: 'x' }, { 'A2A-Version': '2.0' })).code).toBe(-32009);
  expect((await server.get('/api/runs')).body).toEqual([]);

  const notATask = await submit(server, 'hang');
  expect((await rpc(server, 'tasks/get', { id: notATask })).code).toBe(-32001);
  expect(await send({ kind: 'text', text: 'one more' })).toEqual({
    code: -32000,
    message: expect.stringContaining('limits.backlog'),
  });
});

test('with interfaces.a2a off there is no card and no endpoint', async () => {
  const { server } = await serve({ interfaces: { http: { port: 0 }, a2a: false } });
  expect((await server.get('/.well-known/agent-card.json')).status).toBe(404);
  expect((await server.post('/a2a')).status).toBe(404);
});
