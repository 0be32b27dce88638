import { rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { freePort } from '../harness/free-port.ts';
import { until } from '../harness/until.ts';
import { calling, DESK_SERVER, ofType, pending, submit, useSandbox } from './support/agents.js';
import { expectOutageSatOut, expectUsageLimitSatOut, OUTAGES } from './support/outages.js';

const t = useSandbox();
const quick = { memory: false, loop: { plan: false, check: false } };
const noRetries = { CLAUDE_CODE_MAX_RETRIES: '0' };

test.each(Object.keys(OUTAGES))('runs wait out "%s", and all finish', (name) => expectOutageSatOut(t, name, 3));
test('runs wait for a usage limit to reset, and all finish', () => expectUsageLimitSatOut(t, 3));

test('a model that cannot be reached is an outage too', async () => {
  const agent = t.agent(quick);
  const server = await t.sandbox.serve(agent.folder, {
    env: { ...noRetries, ANTHROPIC_BASE_URL: `http://127.0.0.1:${await freePort()}` },
  });
  const id = await submit(server, 'go');
  expect(await until(() => ofType(agent.log(id), 'error')[0])).toMatchObject({ kind: 'overloaded' });
});

test('--once tries again after an overload, but fails at once on a lost sign-in and says what to do where', async () => {
  const agent = t.agent(quick);
  t.model.script = () => (t.model.requests.length === 1 ? OUTAGES[529].reply() : undefined);
  expect((await t.once(agent, 'go', { env: noRetries })).run.status).toBe('done');
  t.model.script = OUTAGES[401].reply;
  const { run } = await t.once(agent, 'go', { env: noRetries });
  expect(run).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining(`On ${hostname()}, run "claude auth login"`),
  });
});

test('a crashed tool server is started again', async () => {
  const agent = t.agent({ ...quick, desk: true, allow: ['mcp__desk__*'] });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = calling([
    ['mcp__desk__search', { query: 'first', hold: 'forever' }],
    ['mcp__desk__search', { query: 'second' }],
  ]);
  const id = await submit(server, 'go');
  await agent.reached('forever');
  process.kill(t.toolServers()[0].pid, 'SIGKILL');
  expect(JSON.parse((await agent.ended(id)).result)).toEqual([
    { isError: true, text: expect.stringContaining('"desk" gave no answer') },
    { isError: false, text: 'found second' },
  ]);
});

test('runs wait for a tool server that worked before and does not start now', async () => {
  const tools = { desk: { command: 'sh', args: ['./start.sh'] } };
  const agent = t.agent({ ...quick, tools }, { 'start.sh': `test -e away || exec node ${DESK_SERVER}` });
  const server = await t.sandbox.serve(agent.folder);
  await server.post('/api/runs');
  writeFileSync(agent.path('work/away'), '');
  process.kill(t.toolServers()[0].pid, 'SIGKILL');
  await until(async () => t.toolServers().length === 0 && (await server.get('/api/health')).status);
  const ids = [await submit(server, 'one'), await submit(server, 'two')];
  await server.said(/Runs are waiting\. The tool server "desk"/);

  rmSync(agent.path('work/away'));
  for (const id of ids) expect((await agent.ended(id)).status).toBe('done');
});

test('repeated failures make one alert with a count, over a restart too, and a new one once it is dealt with', async () => {
  const agent = t.agent({ tools: { broken: { command: 'false' } } });
  let server = await t.sandbox.serve(agent.folder);
  for (let count = 0; count < 3; count++) expect((await server.post('/api/runs')).body.status).toBe('failed');
  await server.stop();
  server = await t.sandbox.serve(agent.folder);
  await server.post('/api/runs');

  const [alert] = await until(async () => {
    const cards = await pending(server, agent, 1);
    return cards[0].description.startsWith('4 runs so far') && cards;
  });
  expect(alert).toMatchObject({
    type: 'error_alert',
    description: expect.stringContaining('The tool server "broken"'),
  });
  await server.post(`/api/cards/${alert.id}`, { action: 'dismiss' });
  await server.post('/api/runs');
  expect((await pending(server, agent, 1))[0].id).not.toBe(alert.id);
});
