import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { AGENTKIT } from '../harness/agent-process.ts';
import { until } from '../harness/until.ts';
import { askingFor, ofType, pending, submit, useSandbox } from './support/agents.js';
import { ACT_ONLY } from './support/engine-contract.js';

const t = useSandbox();
const trusted = { engine: 'acp:plain-one', allow: '*' };
const acted = (agent) => readFileSync(agent.path('work/acted'), 'utf8');

beforeAll(() => {
  t.sandbox.env.AGENTKIT_ACP_PLAIN_ONE = `node ${join(import.meta.dirname, 'support/plain-acp-agent.js')}`;
});

test.each([
  [{ engine: 'acp:gemini' }, ['write allow: "*"']],
  [{ ...trusted, approve: ['Bash(git push:*)'] }, ['Bash(git push:*): this engine can act without asking']],
  [{ engine: 'codex', allow: ['WebFetch'], loop: { budgetUsd: 1 } }, ['WebFetch: this', 'limits.dailyTokens']],
])('check and run refuse %j, and say why', async (spec, reasons) => {
  const { folder } = t.agent(spec);
  for (const { code, stderr } of await Promise.all(['check', 'run'].map((verb) => t.sandbox.cli([verb, folder])))) {
    expect(code).toBe(1);
    for (const reason of reasons) expect(stderr).toContain(reason);
  }
});

test('an ACP agent that is trusted with everything runs, and is told yes in the act step alone', async () => {
  const agent = t.agent(trusted);
  expect((await t.sandbox.cli(['check', agent.folder])).stderr).toContain('acts with tools of its own');
  const { run, events } = await t.once(agent);
  expect(run).toMatchObject({ status: 'done', result: expect.stringMatching(/^act: Step: act/), costUsd: null });
  expect(ofType(events, 'plan')[0].text).toContain(`You are "${agent.name}"`);
  expect(acted(agent)).toBe('act\n');
});

test('runs that arrive together do not start their engines while the first sets its home up', async () => {
  const agent = t.agent({ ...trusted, ...ACT_ONLY, concurrency: 3 }, { 'work/needs-set-up': '' });
  const server = await t.sandbox.serve(agent.folder);
  for (const id of await Promise.all(['a', 'b', 'c'].map((input) => submit(server, input)))) {
    expect((await agent.ended(id)).status).toBe('done');
    expect(ofType(agent.log(id), 'error')).toEqual([]);
  }
});

test('its act step is not repeated after a crash until the owner says so', async () => {
  const agent = t.agent({ ...trusted, ...ACT_ONLY }, { 'work/crash': '' });
  const server = await t.sandbox.serve(agent.folder);
  const id = await submit(server, 'go');
  const [card] = await pending(server, agent, 1);
  expect(card.title).toBe('Outcome unknown: acp:plain-one');
  expect(acted(agent)).toBe('act\n');

  rmSync(agent.path('work/crash'));
  await server.post(`/api/cards/${card.id}`, { action: card.actions.find(({ label }) => label === 'Run it again').id });
  expect((await agent.ended(id)).status).toBe('done');
  expect(acted(agent)).toBe('act\nact\n');
});

test('a cut-off act step that the owner skips is no success', async () => {
  const agent = t.agent({ ...trusted, ...ACT_ONLY }, { 'work/crash': '' });
  const server = await t.sandbox.serve(agent.folder);
  const id = await submit(server, 'go');
  await server.post(`/api/cards/${(await pending(server, agent, 1))[0].id}`, { action: 'skip' });
  expect(await agent.ended(id)).toMatchObject({ status: 'failed', reason: expect.stringContaining('did not confirm') });
  expect(acted(agent)).toBe('act\n');
});

test('tools that an ACP agent cannot take fail the run, and are not dropped', async () => {
  const { run } = await t.once(t.agent({ ...trusted, desk: true }));
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('no MCP servers over HTTP') });
});

test('one agentkit agent is another’s engine, and its approval waits for its own owner', async () => {
  const driven = t.agent({ ...ACT_ONLY, desk: true, approve: ['mcp__desk__send'] });
  const driver = t.agent({ ...ACT_ONLY, engine: 'acp:driven', allow: '*', env: ['AGENTKIT_TEMPORAL_BIN'] });
  t.model.script = askingFor([['mcp__desk__send', { to: 'customer' }]], () => 'Sent, with approval.');
  const owners = await t.sandbox.serve(driven.folder);
  const running = t.once(driver, 'write to the customer', {
    env: { AGENTKIT_ACP_DRIVEN: `node ${AGENTKIT} acp ${driven.folder}` },
  });

  const [card] = await pending(owners, driven, 1);
  await until(() => ofType(driven.log(card.run), 'waiting').length > 0);
  expect(driven.sent()).toEqual([]);
  expect((await owners.post(`/api/cards/${card.id}`, { action: 'approve' })).status).toBe(200);
  expect((await running).run).toMatchObject({ status: 'done', result: 'Sent, with approval.' });
  expect(driven.sent()).toEqual([{ to: 'customer' }]);
  expect(driven.log(card.run)[0].input).toContain('write to the customer');
  expect(ofType(driven.log(card.run), 'card_settled')[0].decision.via).not.toContain('ACP');
});
