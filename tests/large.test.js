import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { RunStore } from '../client/runs/store.ts';
import { until } from '../harness/until.ts';
import { askingFor, pending, submit, useSandbox, withContextLimit } from './support/agents.js';

const t = useSandbox();
const TEN_MB = 10 * 1024 * 1024;
let agent;
let server;

beforeEach(async () => {
  agent = t.agent({
    desk: { env: { DESK_PADDING: String(TEN_MB) } },
    allow: ['mcp__desk__search'],
    approve: ['mcp__desk__send'],
    memory: false,
    loop: { plan: false, check: false },
  });
  server = await t.sandbox.serve(agent.folder);
});

test('a 10 MB tool result, read or approved, reaches the model cut short and leaves the log small', async () => {
  t.model.script = withContextLimit(
    askingFor([
      ['mcp__desk__search', { query: 'it' }],
      ['mcp__desk__send', { to: 'customer' }],
    ]),
  );
  const id = await submit(server, 'go');
  const [card] = await pending(server, agent, 1);
  await server.post(`/api/cards/${card.id}`, { action: 'approve' });

  expect((await agent.ended(id)).status).toBe('done');
  expect(t.model.requests[1].results[0].text).toMatch(/^found it.{49000,}Cut off here/s);
  expect(t.told()).toContain('sent to customer');
  expect(agent.sent()).toHaveLength(1);
  expect(statSync(agent.path(`.agentkit/runs/${id}.jsonl`)).size).toBeLessThan(200_000);
});

/** Repeats a real first exchange, in the run logs and in the engine's transcript. */
async function seedConversation(first, count) {
  const store = new RunStore(agent.path('.agentkit'));
  const [{ t: _t, type: _type, ...request }, ...events] = store.get(first);
  for (let number = 1; number < count; number++) {
    const id = `seeded-${number}`;
    await store.accept(id, { ...request, input: `message ${number}` });
    for (const event of events)
      await store.append(id, event.type === 'end' ? { ...event, id } : event, { durable: false });
  }
  const { session } = events.find(({ type }) => type === 'session');
  const path = t.filesHolding('the first message').find((file) => file.endsWith(`${session}.jsonl`));
  const lines = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const exchange = ['user', 'assistant'].map((role) => lines.find(({ type }) => type === role));
  let parentUuid = lines.findLast(({ uuid }) => uuid).uuid;
  for (let number = 1; number < count; number++) {
    for (const line of exchange) {
      const uuid = randomUUID();
      const message = { ...line.message, id: line.message.id && `msg_${number}` };
      appendFileSync(
        path,
        `${JSON.stringify({ ...line, message, parentUuid, uuid, timestamp: new Date().toISOString() })}\n`,
      );
      parentUuid = uuid;
    }
  }
}

test('a conversation goes on after 1,000 messages, which are more than the model takes', async () => {
  const chat = async (message) => (await server.post('/api/chat', { message, conversation: 'long' })).body;
  t.model.script = withContextLimit(() => 'A reply of some length. '.repeat(40));
  const { pid: engine } = await until(() => t.engines()[0]);
  const first = await chat('the first message');
  // The engine has written its transcript by the time that it is gone.
  await until(() => !t.engines().some(({ pid }) => pid === engine));
  await seedConversation(first.id, 1000);
  t.model.script = withContextLimit(({ input }) => `Heard ${input}`);

  expect(await chat('message 1000')).toMatchObject({ status: 'done', result: 'Heard message 1000' });
  expect(t.model.requests[1].body.split('A reply of').length).toBeGreaterThan(1000 * 40);
  const { runs, next } = (await server.get(`/api/agents/${agent.name}/history?conversation=long&limit=2`)).body;
  expect(runs.map(({ input }) => input)).toEqual(['message 1000', 'message 999']);
  expect(next).toBeDefined();
});
