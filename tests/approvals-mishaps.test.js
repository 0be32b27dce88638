import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../harness/until.ts';
import { askingFor, calling, DESK_SERVER, NEVER, ofType, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const quick = { memory: false, model: 'sonnet', loop: { plan: false, check: false } };
const gated = { ...quick, desk: true, approve: ['mcp__desk__send'] };
const send = (to, more) => ['mcp__desk__send', { to, ...more }];
const waits = (agent, id, count) => until(() => ofType(agent.log(id), 'waiting').length === count);

test('a waiting run whose Temporal is lost asks again on the new one, and does not spin', async () => {
  const agent = t.agent(gated);
  let server = await t.sandbox.serve(agent.folder);
  t.model.script = askingFor([send('first')], (asked) =>
    asked.message.includes('denied') ? calling([send('second')])(asked) : undefined,
  );
  const id = await submit(server, 'go');
  await waits(agent, id, 1);
  await server.post(`/api/cards/${(await pending(server, agent, 1))[0].id}`, { action: 'deny' });
  await waits(agent, id, 2);
  await server.stop();
  const requests = t.model.requests.length;

  server = await t.sandbox.serve(agent.folder, {
    env: { AGENTMGR_HOME: join(t.sandbox.folder, 'new-home'), AGENTKIT_TEMPORAL_LINGER: '0' },
  });
  const [card] = await pending(server, agent, 1);
  expect(t.model.requests).toHaveLength(requests);
  await server.post(`/api/cards/${card.id}`, { action: 'approve' });
  expect((await agent.ended(id)).status).toBe('done');
  expect(agent.sent()).toEqual([{ to: 'second' }]);
});

test('an HTTP server that lost its session gets the approved call; one that dies in it leaves a card, and no repeat', async () => {
  const { name, deskFolder } = t.agent();
  const remote = spawn(process.execPath, [DESK_SERVER], { env: { DESK_HTTP: '1', DESK_TOKEN: 'x', DESK: deskFolder } });
  try {
    const url = String((await once(remote.stdout, 'data'))[0]).trim();
    const agent = t.agent({
      ...gated,
      name,
      desk: false,
      tools: { desk: { type: 'http', url, headers: { Authorization: 'Bearer x' } } },
    });
    const server = await t.sandbox.serve(agent.folder);
    t.model.script = askingFor([send('customer', { hold: 'forever' })]);
    const id = await submit(server, 'go');
    await waits(agent, id, 1);
    agent.release('expire');
    await server.post(`/api/cards/${(await pending(server, agent, 1))[0].id}`, { action: 'approve' });
    await agent.reached('forever');
    remote.kill('SIGKILL');

    expect(await pending(server, agent, 1)).toMatchObject([{ title: 'Outcome unknown: desk: send' }]);
    expect(agent.sent()).toHaveLength(1);
  } finally {
    remote.kill();
  }
});

test('a call that the owner says happened is not made again, whatever the model does', async () => {
  const agent = t.agent({ ...quick, desk: true, allow: ['mcp__desk__send'] });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = calling([send('customer', { hold: 'send' })]);
  const id = await submit(server, 'go');
  await agent.reached('send');
  process.kill(t.toolServers()[0].pid, 'SIGKILL');
  const [card] = await pending(server, agent, 1);
  agent.release('send');
  await server.post(`/api/cards/${card.id}`, { action: 'happened' });

  expect((await agent.ended(id)).result).toContain('has confirmed that it took effect');
  expect(agent.sent()).toHaveLength(1);
});

test('after a crash a failed command is replayed once, and may then be tried again', async () => {
  const agent = t.agent({ ...quick, allow: ['Bash'] });
  const server = await t.sandbox.serve(agent.folder);
  const check = ['Bash', { command: 'test -e mended && echo passes' }];
  t.model.script = (asked) => (asked.results.length === 1 ? NEVER : calling([check])(asked));
  const id = await submit(server, 'go');
  await until(() => t.model.requests.length === 2);
  t.model.script = calling([check, ['Bash', { command: 'touch mended' }], check]);
  process.kill(t.engines()[0].pid, 'SIGKILL');

  const results = JSON.parse((await agent.ended(id)).result).map(({ text }) => text);
  expect([results[0], results[2]]).toEqual([expect.stringContaining('was not made again'), 'passes']);
});

test('drafts outlast the budget that ran out while they were written; the agent cannot be renamed meanwhile', async () => {
  const spec = { ...gated, loop: { ...quick.loop, budgetUsd: 0.005 } };
  const agent = t.agent(spec);
  let server = await t.sandbox.serve(agent.folder);
  t.model.script = askingFor([send('a'), send('b'), send('c')]);
  const id = await submit(server, 'go');
  await waits(agent, id, 1);
  await server.stop();
  const definition = agent.path('agent.yaml');
  const original = readFileSync(definition, 'utf8');
  writeFileSync(definition, original.replace(`name: ${agent.name}`, 'name: renamed'));
  expect((await t.sandbox.cli(['run', agent.folder])).stderr).toContain(`open runs under the name "${agent.name}"`);
  writeFileSync(definition, original);

  server = await t.sandbox.serve(agent.folder);
  const answers = ofType(agent.log(id), 'card_opened').map(({ card }) => ({ id: card.id, action: 'approve' }));
  await server.post('/api/cards', { answers });
  expect(await agent.ended(id)).toMatchObject({ status: 'failed', reason: expect.stringContaining('loop.budgetUsd') });
  expect(agent.sent().map(({ to }) => to)).toContain('a');
  expect(agent.sent()).toHaveLength(answers.length);
});
