import { appendFileSync, readFileSync } from 'node:fs';
import { isAlive } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { calling, DESK_SERVER, NEVER, ofType, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const STEPS = ['plan', 'act', 'check', 'reflect'];
const deskAgent = (spec) => t.agent({ desk: true, allow: ['mcp__desk__*', 'Bash'], ...spec });

/** Each takes the running agent and gives back the one that runs afterwards. */
const KILLS = {
  async worker(server, agent) {
    const children = [...t.engines(), ...t.toolServers()];
    await server.stop('SIGKILL');
    const next = await t.sandbox.serve(agent.folder);
    expect(children.filter(({ pid }) => t.processes().some((live) => live.pid === pid))).toEqual([]);
    return next;
  },
  async Temporal(server) {
    // A step can begin while Temporal is still starting again.
    const pid = await until(() => isAlive(t.sandbox.temporalPid) && t.sandbox.temporalPid);
    process.kill(pid, 'SIGKILL');
    await until(() => !isAlive(pid));
    return server;
  },
  async engine(server) {
    for (const { pid } of t.engines()) process.kill(pid, 'SIGKILL');
    return server;
  },
};

async function expectNothingLeft(server) {
  await server.stop('SIGKILL');
  await until(() => t.engines().length + t.toolServers().length === 0);
}

describe.each(Object.keys(KILLS))('kill -9 of the %s', (victim) => {
  test('at each step: the run finishes, and no finished step or side effect is repeated', async () => {
    const agent = deskAgent();
    let server = await t.sandbox.serve(agent.folder);
    const work = calling([
      ['mcp__desk__send', { to: 'customer' }],
      ['Bash', { command: 'echo once >> effects.txt' }],
    ]);
    // The model holds its last reply of each step until the kill is over. It makes the same calls again when retried.
    const held = new Map();
    t.model.script = async (asked) => {
      const reply = work(asked);
      if (!reply?.calls && !held.has(asked.step)) await new Promise((resolve) => held.set(asked.step, resolve));
      return reply;
    };
    const id = await submit(server, 'go');
    for (const step of STEPS) {
      await until(() => held.has(step));
      server = await KILLS[victim](server, agent);
      held.get(step)();
    }

    expect((await agent.ended(id)).status).toBe('done');
    const attempts = victim === 'Temporal' ? STEPS : STEPS.flatMap((step) => [step, step]);
    expect(t.steps()).toEqual(attempts);
    expect(STEPS.map((step) => ofType(agent.log(id), step).length)).toEqual([1, 1, 1, 1]);
    expect(agent.sent()).toEqual([{ to: 'customer' }]);
    expect(readFileSync(agent.path('work/effects.txt'), 'utf8')).toBe('once\n');
    if (victim !== 'Temporal') {
      expect(t.model.requests.findLast(({ step }) => step === 'act').message).toMatch(
        /mcp__desk__send.*worked: sent to customer/,
      );
    }
    await expectNothingLeft(server);
  });

  test('inside a read-only call: the run finishes', async () => {
    const agent = deskAgent();
    let server = await t.sandbox.serve(agent.folder);
    t.model.script = calling([['mcp__desk__search', { query: 'it', hold: 'search' }]]);
    const id = await submit(server, 'go');
    await agent.reached('search');
    server = await KILLS[victim](server, agent);
    agent.release('search');

    expect(await agent.ended(id)).toMatchObject({ status: 'done', result: expect.stringContaining('found it') });
    await expectNothingLeft(server);
  });

  test('inside a call with a side effect: it is not sent again', async () => {
    const agent = deskAgent();
    let server = await t.sandbox.serve(agent.folder);
    t.model.script = calling([['mcp__desk__send', { to: 'customer', hold: 'send' }]]);
    const id = await submit(server, 'go');
    await agent.reached('send');
    server = await KILLS[victim](server, agent);
    agent.release('send');

    // The gateway lives in the worker, so only the worker's death loses the answer.
    if (victim === 'worker') {
      const [card] = await pending(server, agent, 1);
      expect(card).toMatchObject({ type: 'decision_required', title: 'Outcome unknown: desk: send' });
      await server.post(`/api/cards/${card.id}`, { action: 'happened' });
    }
    expect((await agent.ended(id)).status).toBe('done');
    expect(ofType(agent.log(id), 'card_opened')).toHaveLength(victim === 'worker' ? 1 : 0);
    expect(agent.sent()).toHaveLength(1);
    await expectNothingLeft(server);
  });
});

test('a tool server that is killed as it first starts is started again, and the run does not fail', async () => {
  const killedTwice = `echo >> starts; [ $(wc -l < starts) -gt 2 ] || kill -9 $$; exec node ${DESK_SERVER}`;
  const agent = t.agent({ tools: { desk: { command: 'sh', args: ['-c', killedTwice] } }, allow: ['mcp__desk__*'] });
  t.model.script = calling([['mcp__desk__search', { query: 'it' }]]);

  expect((await t.once(agent)).run).toMatchObject({ status: 'done', result: expect.stringContaining('found it') });
});

test('a shell command cut off with no one to ask is ended, and fails the run by name', async () => {
  const agent = deskAgent();
  t.model.script = calling([['Bash', { command: 'echo once >> effects.txt; sleep 600' }]]);
  const ended = t.once(agent);
  const sleeping = () => t.processes().some(({ args }) => args[0] === 'sleep' && args[1] === '600');
  await until(sleeping);
  await KILLS.engine();

  expect((await ended).run).toMatchObject({ status: 'failed', reason: expect.stringMatching(/Bash.*unknown/) });
  expect(sleeping()).toBe(false);
  expect(readFileSync(agent.path('work/effects.txt'), 'utf8')).toBe('once\n');
});

test('SIGTERM lets a call that is out come back, and the run goes on at the next start, past a torn log line', async () => {
  const agent = deskAgent();
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = calling([['mcp__desk__send', { to: 'customer', hold: 'send' }]]);
  const id = await submit(server, 'go');
  await agent.reached('send');
  const exit = server.stop();
  await server.said(/Stopping/);
  agent.release('send');
  expect(await exit).toBe(0);
  expect([...t.engines(), ...t.toolServers()]).toEqual([]);

  appendFileSync(agent.path(`.agentkit/runs/${id}.jsonl`), '{"t":"2027-01-01T00:00:00Z","type":"ac');
  const next = await t.sandbox.serve(agent.folder);
  await until(async () => (await next.get('/api/runs')).body[0].status === 'done');
  expect(agent.sent()).toHaveLength(1);
});

test("a step outlasts a laptop's sleep without being taken again", async () => {
  const agent = deskAgent();
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = calling([['mcp__desk__send', { to: 'customer', hold: 'send' }]]);
  const id = await submit(server, 'go');
  await agent.reached('send');
  const workflow = (await t.temporal()).workflow.getHandle(id);
  server.child.kill('SIGSTOP');
  await until(async () => (await workflow.describe()).raw.pendingActivities[0].attempt > 1);
  server.child.kill('SIGCONT');
  agent.release('send');

  expect((await agent.ended(id)).status).toBe('done');
  expect(t.steps()).toEqual(STEPS);
});

test('a run whose workflow is terminated ends as failed and frees its slot', async () => {
  const agent = t.agent();
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = ({ input }) => (input === 'stuck' ? NEVER : undefined);
  const [stuck, next] = [await submit(server, 'stuck'), await submit(server, 'next')];
  await until(() => t.model.requests.length > 0);
  await (await t.temporal()).workflow.getHandle(stuck).terminate();

  expect(await agent.ended(stuck)).toMatchObject({ status: 'failed', reason: expect.stringContaining('terminated') });
  expect((await agent.ended(next)).status).toBe('done');
});
