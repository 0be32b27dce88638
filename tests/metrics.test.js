import { until } from '../harness/until.ts';
import { askingFor, NEVER, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();

/** The series by name and labels, without the `agent` label that each must have. */
async function scrape(server, agent) {
  const { headers, body } = await server.get('/metrics');
  expect(headers.get('content-type')).toMatch(/^text\/plain;.*version=0\.0\.4/);
  const lines = body.split('\n').filter((line) => line && !line.startsWith('#'));
  const label = `agent="${agent.name}"`;
  expect(lines.filter((line) => !line.includes(label))).toEqual([]);
  const pairs = lines.map((line) => line.replace(new RegExp(`${label},?|^agentkit_|"`, 'g'), '').split(' '));
  return Object.fromEntries(pairs.map(([series, value]) => [series, Number(value)]));
}

test('only an owner may scrape, and the figures follow runs, cards, the queue and a pause', async () => {
  const agent = t.agent({ desk: true, approve: ['mcp__desk__send'] });
  const server = await t.sandbox.serve(agent.folder);
  const caller = (await t.sandbox.cli(['token', 'create', 'caller'])).stdout.trim();
  expect((await server.get('/metrics', { authorization: '' })).status).toBe(401);
  expect((await server.get('/metrics', { authorization: `Bearer ${caller}` })).status).toBe(403);
  const fresh = await scrape(server, agent);
  expect(new Set(Object.values(fresh))).toEqual(new Set([0]));
  expect(fresh['cost_usd_total{}']).toBeUndefined();

  const { body: run } = await server.post('/api/runs');
  await until(async () => (await scrape(server, agent))['runs_total{outcome=done}'] === 1);
  const afterOne = await scrape(server, agent);
  expect(afterOne).toMatchObject({ 'tokens_total{}': 4400, 'step_duration_seconds_count{step=act}': 1 });
  expect(afterOne['cost_usd_total{}']).toBeCloseTo(run.costUsd, 6);
  expect(afterOne['step_duration_seconds_sum{step=act}']).toBeGreaterThan(0);
  expect(afterOne['step_duration_seconds_sum{step=act}']).toBeLessThan(run.ms / 1000);

  const drafting = askingFor([['mcp__desk__send', { to: 'customer' }]]);
  t.model.script = (asked) => (asked.input === 'draft' ? drafting(asked) : NEVER);
  for (const input of ['draft', 'hang', 'wait']) await submit(server, input);
  await server.post(`/api/runs/${await submit(server, 'drop')}/cancel`);
  await pending(server, agent, 1);
  await until(() => t.model.requests.some(({ input }) => input === 'hang'));
  await until(async () => (await scrape(server, agent))['runs_total{outcome=cancelled}'] === 1);
  await t.sandbox.cli(['pause', agent.folder]);
  expect(await scrape(server, agent)).toMatchObject({
    'open_runs{state=waiting}': 1,
    'open_runs{state=working}': 1,
    'open_runs{state=queued}': 1,
    'pending_cards{type=approval_needed}': 1,
    'on_hold{reason=paused}': 1,
    'on_hold{reason=limit}': 0,
  });
});
