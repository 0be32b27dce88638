import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../harness/free-port.ts';
import { until } from '../harness/until.ts';
import { askingFor, pending, useSandbox } from './support/agents.js';

const t = useSandbox();

function listed(manager, agent, matches = () => true) {
  return until(async () =>
    (await manager.get('/api/agents')).body.find((one) => one.name === agent.name && matches(one)),
  );
}

test('serve hosts two agents beside a broken one, shows a third that run hosts, and starts runs for them all', async () => {
  const interfaces = { http: { port: await freePort() } };
  const first = t.agent({ interfaces, triggers: [{ cron: '0 9 1 7 *' }] });
  const second = t.agent({ interfaces, title: 'Second' });
  const broken = t.agent({ concurrency: 'lots' });
  const third = t.agent({ env: { KEY: `\${THIRD_KEY}` } });
  const [manager, own] = await Promise.all([
    t.sandbox.manage([first.folder, broken.folder, second.folder]),
    t.sandbox.serve(third.folder, { env: { THIRD_KEY: 'only-the-third-has-it' } }),
  ]);
  expect((await manager.get('/api/health')).body).toEqual({ ok: true });

  for (const agent of [first, second, third]) {
    await listed(manager, agent, ({ status }) => status === 'idle');
    const { body } = await manager.post(`/api/agents/${agent.name}/runs`, { input: `Café for ${agent.name}` });
    expect(body.status).toBe('done');
  }
  const shown = await listed(manager, first);
  expect(shown.url).toContain(String(interfaces.http.port));
  expect(shown.triggers[0].next).toHaveLength(3);
  expect(shown.days.at(-1)).toMatchObject({ runs: 1, failures: 0, costUsd: expect.any(Number) });
  expect(shown.days[0]).toMatchObject({ runs: 0, costUsd: null });
  expect(await listed(manager, broken)).toMatchObject({
    status: 'offline',
    problem: expect.stringContaining('concurrency'),
  });
  expect((await manager.get('/metrics')).body).toContain(`runs_total{agent="${second.name}",outcome="done"} 1`);
  expect((await own.get('/api/agents')).body.map(({ name }) => name)).toEqual([third.name]);
  expect((await own.get(`/api/agents/${first.name}/history`)).status).toBe(404);

  const history = async (query) => (await manager.get(`/api/agents/-/history?${query}`)).body;
  const page = await history('q=cafe&status=done&limit=2');
  expect(page.runs.map(({ agent }) => agent)).toEqual([third.name, second.name]);
  expect(await history(`q=cafe&cursor=${page.next}`)).toEqual({
    runs: [expect.objectContaining({ agent: first.name })],
  });
  expect(await history('q=cafe&status=failed')).toEqual({ runs: [] });
  const caller = (await t.sandbox.cli(['token', 'create', 'script'])).stdout.trim();
  for (const path of ['/api/agents', `/api/agents/${first.name}/memory`, '/temporal'])
    expect((await manager.get(path, { authorization: `Bearer ${caller}` })).status).toBe(403);

  // Killed and with a broken file, it still takes a run, which it does when it is back.
  await own.stop('SIGKILL');
  const definition = readFileSync(third.path('agent.yaml'), 'utf8');
  writeFileSync(third.path('agent.yaml'), 'name: [');
  const { id } = (await manager.post(`/api/agents/${third.name}/runs?wait=false`, { input: 'later' })).body;
  expect(await listed(manager, third)).toMatchObject({
    status: 'offline',
    lastSeen: expect.any(String),
    open: { queued: 1 },
  });
  writeFileSync(third.path('agent.yaml'), definition);
  t.sandbox.writeAgent({ name: broken.name });
  await t.sandbox.serve(third.folder, { env: { THIRD_KEY: 'only-the-third-has-it' } });
  expect((await third.ended(id)).status).toBe('done');
  expect((await listed(manager, broken, ({ online }) => online)).problem).toBeUndefined();
  expect(await manager.stop()).toBe(0);
});

test('while a manager is up, a run by --once has someone to ask', async () => {
  const agent = t.agent({ desk: true, approve: ['mcp__desk__send'] });
  t.model.script = askingFor([['mcp__desk__send', { to: 'ada' }]]);
  const manager = await t.sandbox.manage();
  const finished = t.once(agent);
  const [card] = await pending(manager, agent, 1);
  await manager.post(`/api/cards/${card.id}`, { action: 'approve' });
  expect((await finished).run.status).toBe('done');
  expect(agent.sent()).toEqual([{ to: 'ada' }]);
});

test('an agent of another home in the namespace is listed with its figures and its page, and none of its rules', async () => {
  const manager = await t.sandbox.manage();
  const client = await t.temporal();
  const env = {
    AGENTMGR_HOME: join(t.sandbox.folder, 'other-home'),
    AGENTKIT_KEY: readFileSync(join(t.sandbox.env.HOME, '.agentmanager/private/key'), 'utf8').trim(),
    TEMPORAL_ADDRESS: t.connection.address,
  };
  const agent = t.agent({ role: 'Far away', allow: ['Bash(private-rule:*)'] });
  const own = await t.sandbox.serve(agent.folder, { env });
  await own.post('/api/runs', { input: 'go' });

  const shown = await listed(manager, agent, ({ status, days }) => status === 'idle' && days.at(-1).runs === 1);
  expect(shown).toMatchObject({ local: false, role: 'Far away', url: own.url });
  expect(JSON.stringify(shown)).not.toContain('private-rule');
  expect((await manager.post(`/api/agents/${agent.name}/pause`)).body.error).toContain('its own page');
  expect((await client.workflow.count("WorkflowType = 'agentPresence' AND ExecutionStatus = 'Running'")).count).toBe(1);
  expect((await own.get('/api/temporal')).body.none).toContain('AGENTKIT_TEMPORAL_UI');
  await own.stop();
  await listed(manager, agent, ({ status }) => status === 'offline');
  expect(own.stderr).not.toContain('warning');
});
