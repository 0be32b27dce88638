import { writeFileSync } from 'node:fs';
import { addUsage, isCounted, localDay, usageOn } from '../client/agent/usage.ts';
import { until } from '../harness/until.ts';
import { calling, ofType, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const quick = { memory: false, model: 'sonnet', loop: { plan: false, check: false } };
const endlessSearch = () => ({ calls: [{ tool: 'mcp__desk__search', input: { query: 'more' } }] });
const ends = (agent, ids) => ids.map((id) => ofType(agent.log(id), 'end')[0]?.status);

test.each([
  ['dailyUsd', 0.006],
  ['dailyTokens', 2200],
  ['dailyRuns', 2],
])('%s pauses the agent behind one card, over a restart, until it is raised', async (key, limit) => {
  const agent = t.agent({ ...quick, limits: { [key]: limit } });
  let server = await t.sandbox.serve(agent.folder);
  const ids = [];
  for (let count = 0; count < 3; count++) ids.push(await submit(server, 'go'));
  const [card] = await pending(server, agent, 1);
  expect(card).toMatchObject({ type: 'error_alert', description: expect.stringContaining(`raise limits.${key}`) });
  await agent.ended(ids[1]);
  await server.stop('SIGKILL');
  server = await t.sandbox.serve(agent.folder);
  await server.said(/Runs are waiting/);
  expect(ends(agent, ids)).toEqual(['done', 'done', undefined]);
  expect(isCounted(agent.path('.agentkit'), ids[0], [])).toBe(true);
  expect(await pending(server, agent, 1)).toMatchObject([{ id: card.id }]);

  t.agent({ ...quick, name: agent.name, limits: { [key]: limit * 2 } });
  expect((await agent.ended(ids[2])).status).toBe('done');
  await pending(server, agent, 0);
});

test("one step cannot run past the day's budget, and goes on when that is raised", async () => {
  const spec = { ...quick, desk: true, allow: ['mcp__desk__*'] };
  const agent = t.agent({ ...spec, limits: { dailyUsd: 0.01 } });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = endlessSearch;
  const id = await submit(server, 'go');
  await pending(server, agent, 1);
  expect(t.model.requests).toHaveLength(4);
  expect(await t.sandbox.cli(['run', agent.folder, '--once', 'go'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('limits.dailyUsd'),
  });

  t.model.script = () => undefined;
  t.agent({ ...spec, name: agent.name, limits: { dailyUsd: 'off' } });
  expect(await agent.ended(id)).toMatchObject({ status: 'done', costUsd: 0.015 });
});

test('what a long turn has spent counts even if it is killed, also in a resumed session', async () => {
  const agent = t.agent({ ...quick, desk: true, allow: ['mcp__desk__*'] });
  const server = await t.sandbox.serve(agent.folder);
  await server.post('/api/chat', { message: 'first', conversation: 'c' });
  t.model.script = calling([['mcp__desk__search', { query: 'slow', hold: 'search' }]]);
  const { id } = (await server.post('/api/chat?wait=false', { message: 'second', conversation: 'c' })).body;
  await until(() => ofType(agent.log(id), 'spent').length > 0);
  for (const { pid } of t.engines()) process.kill(pid, 'SIGKILL');
  agent.release('search');

  expect((await agent.ended(id)).costUsd).toBeCloseTo((t.model.requests.length - 1) * 0.003, 6);
});

test('a step is stopped at its limit of calls or of time, but a slow call is not taken for a hung engine', async () => {
  const agent = t.agent({
    ...quick,
    desk: true,
    allow: ['mcp__desk__*'],
    limits: { stepCalls: 3, stepTime: '12s', stepIdle: '6s' },
  });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = endlessSearch;
  const looping = (await server.post('/api/runs')).body;
  expect(looping).toMatchObject({ status: 'failed', reason: expect.stringContaining('limits.stepCalls') });
  expect(looping.costUsd).toBeGreaterThanOrEqual(0.012);
  expect(ofType(agent.log(looping.id), 'call_started')).toHaveLength(3);

  t.model.script = calling([['mcp__desk__send', { to: 'slow', hold: 'forever' }]]);
  expect((await server.post('/api/runs')).body).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/limits\.stepTime.*mcp__desk__send was cut off/),
  });
});

test('pause holds one agent or all between steps, a full backlog gets 429, and resume loses nothing', async () => {
  const agent = t.agent({ limits: { backlog: 2 }, triggers: [{ webhook: '/hook' }] });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = async ({ step }) => {
    if (t.model.requests.length === 1 && step === 'plan') await t.sandbox.cli(['pause', '--all']);
  };
  const ids = [await submit(server, 'first', { 'idempotency-key': 'first' }), await submit(server, 'second')];
  await server.said(/Runs are waiting\. The agent was paused/);
  await until(() => t.model.requests.length > 0 && t.engines().length === 0);

  for (const path of ['/api/runs', '/hook']) {
    const { status, headers, body } = await server.post(path);
    expect([status, headers.get('retry-after'), body.error]).toEqual([
      429,
      '60',
      expect.stringContaining('limits.backlog'),
    ]);
  }
  expect(await submit(server, 'first', { 'idempotency-key': 'first' })).toBe(ids[0]);
  expect(t.steps()).toEqual(['plan']);
  expect((await t.sandbox.cli(['resume', agent.name])).stdout).toBe(`${agent.name} goes on.\n`);
  await agent.ended(ids[1]);
  expect(ends(agent, ids)).toEqual(['done', 'done']);
  expect(t.steps()).toHaveLength(8);
});

test('a saved definition applies to the next run; a broken one keeps the last good one and says so', async () => {
  const spec = { ...quick, desk: true, instructions: 'how.md' };
  const agent = t.agent(spec, { 'how.md': 'FIRST WAY' });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = calling([['mcp__desk__search', { query: 'it' }]]);
  const run = async () => (await server.post('/api/runs')).body.result;
  expect(await run()).not.toContain('found it');

  t.agent(
    { ...spec, name: agent.name, allow: ['mcp__desk__*'], triggers: [{ webhook: '/new' }] },
    { 'how.md': 'SECOND WAY' },
  );
  expect(await run()).toContain('found it');
  expect(t.model.requests.at(-1).body).toContain('SECOND WAY');
  await agent.ended((await server.post('/new')).body.id);
  await until(() => t.toolServers().length === 1);

  writeFileSync(agent.path('agent.yaml'), `name: ${agent.name}\ngoal: x\naprove: [Bash]\n`);
  expect(await run()).toContain('found it');
  await server.said(/last good one stays in force.*aprove/s);
  expect(await pending(server, agent, 1)).toMatchObject([{ description: expect.stringContaining('aprove') }]);
  t.agent({ ...spec, name: agent.name, workdir: 'how.md/below' });
  await until(async () => (await pending(server, agent, 1))[0].description.includes('ENOTDIR'));
  t.agent({ ...spec, name: agent.name });
  await pending(server, agent, 0);
});

test('run --json logs one JSON object a line', async () => {
  const agent = t.agent(quick);
  const server = await t.sandbox.launch(['run', agent.folder, '--json']).said(/is running/);
  const { body } = await server.post('/api/runs');
  await server.stop();
  const lines = server.stderr
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines).toContainEqual(
    expect.objectContaining({
      level: 'info',
      time: expect.any(String),
      agent: agent.name,
      run: body.id,
      status: 'done',
      costUsd: 0.003,
    }),
  );
});

test('a run that a crash caught between its count and its first step is counted once', async () => {
  const agent = t.agent({ ...quick, limits: { dailyRuns: 1 } });
  const stateFolder = agent.path('.agentkit');
  await t.sandbox.cli(['pause', agent.folder]);
  const server = await t.sandbox.serve(agent.folder);
  const id = await submit(server, 'go');
  await server.stop('SIGKILL');
  addUsage(stateFolder, { runs: 1, run: id });
  await t.sandbox.cli(['resume', agent.folder]);

  await t.sandbox.serve(agent.folder);
  expect((await agent.ended(id)).status).toBe('done');
  expect(usageOn(stateFolder, localDay()).runs).toBe(1);
});
