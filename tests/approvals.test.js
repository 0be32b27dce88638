import { existsSync, readFileSync } from 'node:fs';
import { until } from '../harness/until.ts';
import { askingFor, calling, ofType, pending, submit } from './support/agents.js';
import { outcome, send, useApprovals, waiting } from './support/approvals.js';

const { t, gated, start } = useApprovals();

test('a waiting run holds no engine and no slot, and its card outlives kill -9 of everything', async () => {
  const agent = gated();
  let { server, id } = await start(agent, askingFor([send('customer', { text: 'Hello' })]));
  await waiting(agent, id);
  expect(t.engines()).toEqual([]);
  const approval = {
    id: expect.stringMatching(/^ap-/),
    tool: 'mcp__desk__send',
    input: { to: 'customer', text: 'Hello' },
    run: id,
    at: expect.any(String),
  };
  await pending(server, agent, 1);
  const before = (await server.get('/api/approvals')).body;
  expect(before).toEqual([approval]);
  t.model.script = () => undefined;
  expect((await server.post('/api/runs')).body.status).toBe('done');
  expect((await server.get('/api/runs')).body[1].status).toBe('waiting');

  const { temporalPid } = t.sandbox;
  await server.stop('SIGKILL');
  process.kill(temporalPid, 'SIGKILL');
  server = await t.sandbox.serve(agent.folder);
  expect((await server.get('/api/approvals')).body).toEqual(before);
  expect(agent.sent()).toEqual([]);
  expect((await server.post(`/api/approvals/${before[0].id}`, { allow: true })).body).toEqual({ ok: true });

  expect((await agent.ended(id)).status).toBe('done');
  expect(agent.sent()).toEqual([{ to: 'customer', text: 'Hello' }]);
  expect(t.told()).toMatch(/Approved.*do not repeat it.*sent to customer/s);
  expect(await outcome(server, before[0].id)).toEqual({ status: 'worked', detail: 'sent to customer' });
  expect(ofType(agent.log(id), 'card_settled')).toMatchObject([
    { decision: { action: 'approve', by: 'AGENTKIT_TOKEN', via: 'API at 127.0.0.1', at: expect.any(String) } },
  ]);
});

test('overnight: of twelve drafts nine are sent, each when it is approved, and the one handed back returns', async () => {
  const agent = gated();
  const drafts = Array.from({ length: 12 }, (_, index) => send(`lead-${index}`, { text: 'First draft' }));
  const revise = (asked) =>
    asked.message.includes('Shorter, please') ? calling([send('lead-4', { text: 'Short' })])(asked) : undefined;
  const { server, id } = await start(
    agent,
    askingFor([...drafts, ['mcp__desk__search', { query: 'reading' }], ['mcp__desk__wipe']], revise),
  );
  await waiting(agent, id);
  const results = JSON.parse(ofType(agent.log(id), 'act')[0].text);
  expect(results.slice(-3).map(({ text }) => text)).toEqual([
    expect.stringContaining('waiting for the owner'),
    'found reading',
    expect.stringContaining('but not change anything'),
  ]);
  const cards = await pending(server, agent, 12);
  const cardFor = (lead) => cards.find(({ description }) => description.includes(`to: lead-${lead} `));
  expect(Date.parse(cards[0].expiresAt) - Date.parse(cards[0].createdAt)).toBe(24 * 3600 * 1000);

  const approved = [];
  for (const lead of [7, 2, 4, 11, 0, 9, 5, 1, 10, 3, 8, 6]) {
    const answer = {
      2: { action: 'deny', note: 'A competitor' },
      9: { action: 'deny' },
      4: { action: 'changes', note: 'Shorter, please' },
    }[lead];
    expect((await server.post(`/api/cards/${cardFor(lead).id}`, answer ?? { action: 'approve' })).status).toBe(200);
    if (!answer) approved.push(`lead-${lead}`);
    await until(() => agent.sent().length === approved.length);
  }
  const [revised] = await pending(server, agent, 1);
  expect(revised).toMatchObject({ revises: cardFor(4).id, description: 'to: lead-4 · text: Short' });
  expect(t.told()).toMatch(/denied it.*\nThe owner's note: A competitor/);
  await server.post(`/api/cards/${revised.id}`, { action: 'dismiss' });

  expect((await agent.ended(id)).status).toBe('done');
  expect(approved).toHaveLength(9);
  expect(agent.sent().map(({ to }) => to)).toEqual(approved);
  expect(ofType(agent.log(id), 'session')).toHaveLength(1);
});

test('only the edited call goes out, a repeat asks again, and twenty answers at once have one winner', async () => {
  const agent = gated();
  const repeat = (asked) =>
    asked.message.includes('with {"to":"right"}') ? calling([send('right')])(asked) : undefined;
  const { server, id } = await start(agent, askingFor([send('wrong')], repeat));
  const [first] = await pending(server, agent, 1);
  for (const [input, problem] of [
    [{ to: 7 }, 'input/to must be string'],
    [{}, "required property 'to'"],
    [{ to: 'a', txet: 'b' }, 'additional properties'],
  ]) {
    expect(await server.post(`/api/approvals/${first.id}`, { allow: true, input })).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(problem) },
    });
  }
  expect((await server.post(`/api/approvals/${first.id}`, { allow: 'true' })).status).toBe(400);
  expect((await server.post(`/api/approvals/${first.id}`, { allow: true, inptu: { to: 'right' } })).status).toBe(400);
  expect((await server.post('/api/approvals/ap-unknown', { allow: true })).status).toBe(409);
  await server.post(`/api/approvals/${first.id}`, { allow: true, input: { to: 'right' } });

  const [second] = await pending(server, agent, 1);
  expect(second.id).not.toBe(first.id);
  expect(agent.sent()).toEqual([{ to: 'right' }]);
  expect((await server.get(`/api/cards/${first.id}`)).body).toMatchObject({
    call: { input: { to: 'wrong' } },
    decision: { input: { to: 'right' } },
  });
  expect(ofType(agent.log(id), 'card_settled')[0].decision.input).toEqual({ to: 'right' });

  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      server.post(`/api/cards/${second.id}`, { action: 'approve', input: { to: `racer-${index}` } }),
    ),
  );
  const winner = answers.findIndex(({ status }) => status === 200);
  const { at } = answers[winner].body.card.decision;
  const lost = {
    status: 409,
    body: { error: expect.stringContaining(`by AGENTKIT_TOKEN (API at 127.0.0.1) at ${at}`) },
  };
  expect(answers.toSpliced(winner, 1)).toMatchObject(Array(19).fill(lost));
  await agent.ended(id);
  expect(agent.sent()).toEqual([{ to: 'right' }, { to: `racer-${winner}` }]);
});

test('an approved built-in call is good once and for that input, and an unused one shows as not run', async () => {
  const agent = gated();
  const bash = (command) => ['Bash', { command }];
  const [asked, edited, unused] = ['echo a >> out', 'echo b >> out', 'echo c >> out'].map(bash);
  const use = (turn) => (turn.message.includes('with edits') ? calling([asked, edited, edited])(turn) : undefined);
  const { server, id } = await start(agent, askingFor([asked, unused], use));
  await waiting(agent, id);
  const [first, second] = await pending(server, agent, 2);
  expect(existsSync(agent.path('work/out'))).toBe(false);
  await server.post('/api/cards', {
    answers: [
      { id: first.id, action: 'approve', input: edited[1] },
      { id: second.id, action: 'approve' },
    ],
  });

  expect(await outcome(server, second.id)).toMatchObject({ status: 'not_run' });
  expect(await outcome(server, first.id)).toMatchObject({ status: 'worked' });
  expect((await pending(server, agent, 2)).map(({ description }) => description)).toEqual([
    'command: echo a >> out',
    'command: echo b >> out',
  ]);
  expect(readFileSync(agent.path('work/out'), 'utf8')).toBe('b\n');

  await server.post(`/api/runs/${id}/cancel`);
  expect((await agent.ended(id)).status).toBe('cancelled');
  await pending(server, agent, 0);
  const closed = ofType(agent.log(id), 'card_settled').at(-1);
  expect(closed.status).toBe('dismissed');
  expect((await server.post(`/api/cards/${closed.card}`, { action: 'approve' })).body.error).toContain(
    'closed without an answer',
  );
});

test('a grant allows matching calls for a while, and is listed, logged and revocable', async () => {
  const agent = gated();
  const { server, id } = await start(agent, (asked) =>
    askingFor([send(asked.input === 'go' ? 'team' : asked.input, { text: String(t.model.requests.length) })])(asked),
  );
  const [card] = await pending(server, agent, 1);
  await server.post(`/api/cards/${card.id}`, { action: 'approve', allowFor: '1h', matching: ['to'] });
  await agent.ended(id);
  expect((await server.get('/api/grants')).body).toMatchObject([
    { id: card.id, tool: 'mcp__desk__send', matching: { to: 'team' } },
  ]);
  expect((await t.sandbox.cli(['inbox', 'grants', agent.folder])).stdout).toContain(card.id);

  const unasked = (await server.post('/api/runs', { input: 'team' })).body;
  expect(ofType(agent.log(unasked.id), 'call_started')).toMatchObject([{ grant: card.id }]);
  const { script } = t.model;
  t.model.script = askingFor([send('team', { bcc: 'stranger' })]);
  await submit(server, 'with one more argument');
  await pending(server, agent, 1);
  t.model.script = script;
  await submit(server, 'stranger');
  await pending(server, agent, 2);
  expect((await t.sandbox.cli(['inbox', 'revoke', card.id, agent.folder])).code).toBe(0);
  await submit(server, 'team');
  await pending(server, agent, 3);
  expect(agent.sent().map(({ to }) => to)).toEqual(['team', 'team']);
  expect(agent.log(id).filter(({ type }) => type.startsWith('grant_'))).toMatchObject([
    { type: 'grant_made' },
    { type: 'grant_revoked' },
  ]);
});
