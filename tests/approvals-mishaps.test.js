import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../harness/until.ts';
import { askingFor, calling, DESK_SERVER, NEVER, ofType, pending, submit } from './support/agents.js';
import { outcome, send, useApprovals, waiting } from './support/approvals.js';

const { t, gated, start } = useApprovals();
const quick = { memory: false, model: 'sonnet', loop: { plan: false, check: false } };
const asksToSend = { ...quick, desk: true, approve: ['mcp__desk__send'] };
const waits = (agent, id, count) => until(() => ofType(agent.log(id), 'waiting').length === count);

test('a waiting run whose Temporal is lost asks again on the new one, and does not spin', async () => {
  const agent = t.agent(asksToSend);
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
      ...asksToSend,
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
  const spec = { ...asksToSend, loop: { ...quick.loop, budgetUsd: 0.005 } };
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
  await pending(server, agent, answers.length);
  await server.post('/api/cards', { answers });
  expect(await agent.ended(id)).toMatchObject({ status: 'failed', reason: expect.stringContaining('loop.budgetUsd') });
  expect(agent.sent().map(({ to }) => to)).toContain('a');
  expect(agent.sent()).toHaveLength(answers.length);
});

test('a yes after the deadline loses though no worker ran; the agent hears "expired"; the owner can ask again', async () => {
  const agent = gated({ approveTimeout: '4s' });
  let { server, id } = await start(agent, askingFor([send('late')]));
  await waiting(agent, id);
  const [{ card }] = ofType(agent.log(id), 'card_opened');
  await until(async () => (await server.get(`/api/cards/${card.id}`)).status === 200);
  await server.stop();
  await until(() => Date.now() > Date.parse(card.expiresAt));
  expect(await t.sandbox.cli(['inbox', 'approve', card.id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`expired at ${card.expiresAt}`),
  });

  writeFileSync(agent.path('agent.yaml'), readFileSync(agent.path('agent.yaml'), 'utf8').replace(': 4s', ': 1h'));
  server = await t.sandbox.serve(agent.folder);
  expect(await agent.ended(id)).toMatchObject({
    status: 'partial',
    reason: expect.stringContaining('Nobody answered'),
  });
  expect(t.told()).toContain('It expired');
  expect(t.told()).not.toContain('denied');
  expect(agent.sent()).toEqual([]);
  expect((await server.get(`/api/cards/${card.id}`)).body).toMatchObject({
    status: 'expired',
    call: { input: { to: 'late' } },
    actions: [{ id: 'ask_again' }],
  });

  const { run } = (await server.post(`/api/cards/${card.id}`, { action: 'ask_again' })).body;
  expect((await server.post(`/api/cards/${card.id}`, { action: 'ask_again' })).body.run).toBe(run);
  const again = (await pending(server, agent, 2)).find(({ tool }) => tool);
  expect(again.revises).toBe(card.id);
  await server.post(`/api/cards/${again.id}`, { action: 'approve' });
  expect((await agent.ended(run)).status).toBe('done');
  expect(agent.sent()).toEqual([{ to: 'late' }]);
});

test('an approved call is judged again, and its card shows a refusal or a failure', async () => {
  const agent = gated({ allow: [], approve: ['mcp__desk__send', 'mcp__desk__wipe'] });
  let { server, id } = await start(agent, askingFor([send('nobody'), ['mcp__desk__wipe']]));
  await waiting(agent, id);
  const [failing, withdrawn] = await pending(server, agent, 2);
  await server.stop();
  writeFileSync(
    agent.path('agent.yaml'),
    readFileSync(agent.path('agent.yaml'), 'utf8').replace(/ *- mcp__desk__wipe\n/, ''),
  );
  expect((await t.sandbox.cli(['inbox', 'approve', failing.id, withdrawn.id])).code).toBe(0);

  server = await t.sandbox.serve(agent.folder);
  expect(await outcome(server, failing.id)).toEqual({
    status: 'failed',
    detail: expect.stringContaining('no such recipient'),
  });
  expect(await outcome(server, withdrawn.id)).toEqual({
    status: 'not_run',
    detail: expect.stringContaining('No rule permits'),
  });
  await agent.ended(id);
  expect(agent.sent()).toEqual([]);
});

test('a run is cancelled at once while the server of its approved call hangs at its start', async () => {
  const agent = gated();
  const { server, id } = await start(agent, askingFor([send('ann')]));
  await waiting(agent, id);
  const [card] = await pending(server, agent, 1);
  await server.stop();
  writeFileSync(join(agent.deskFolder, 'hang'), '');
  expect((await t.sandbox.cli(['inbox', 'approve', card.id])).code).toBe(0);

  const restarted = await t.sandbox.serve(agent.folder);
  await until(() => ofType(agent.log(id), 'card_settled').length > 0 && existsSync(join(agent.deskFolder, 'hung')));
  await restarted.post(`/api/runs/${id}/cancel`);
  expect((await agent.ended(id)).status).toBe('cancelled');
  expect(agent.sent()).toEqual([]);
});

test('a kill between an approved effect and its reply gives one effect and one card, whose answers are obeyed', async () => {
  const agent = gated();
  let { server, id } = await start(agent, askingFor([send('again', { hold: 'a' }), send('skip', { hold: 'b' })]));
  await waiting(agent, id);
  const approvals = await pending(server, agent, 2);
  await server.post('/api/cards', { answers: approvals.map((card) => ({ id: card.id, action: 'approve' })) });
  await Promise.all([agent.reached('a'), agent.reached('b')]);
  await server.stop('SIGKILL');
  server = await t.sandbox.serve(agent.folder);
  agent.release('a');

  const unknown = await pending(server, agent, 2);
  expect(agent.sent()).toHaveLength(2);
  expect(await outcome(server, approvals[0].id)).toMatchObject({ status: 'unknown' });
  for (const { id: card } of unknown) {
    const { cutOff, actions } = (await server.get(`/api/cards/${card}`)).body;
    expect(actions.map(({ label }) => label)).toEqual(['It happened', 'Run it again', 'Skip it']);
    await server.post(`/api/cards/${card}`, { action: cutOff.input.to });
  }
  expect((await agent.ended(id)).status).toBe('done');
  expect(
    agent
      .sent()
      .map(({ to }) => to)
      .sort(),
  ).toEqual(['again', 'again', 'skip']);
  expect(ofType(agent.log(id), 'card_opened')).toHaveLength(4);
});

test('a crash after a card was raised gives the same card', async () => {
  const agent = gated();
  let killed = false;
  const { server, id } = await start(agent, (asked) => {
    if (asked.results.length === 1 && !killed) for (const { pid } of t.engines()) killed = process.kill(pid, 'SIGKILL');
    return askingFor([send('customer')])(asked);
  });
  await waiting(agent, id);
  expect(ofType(agent.log(id), 'error')[0].kind).toBe('crashed');
  expect(await pending(server, agent, 1)).toHaveLength(1);
  expect(ofType(agent.log(id), 'card_opened')).toHaveLength(1);
});
