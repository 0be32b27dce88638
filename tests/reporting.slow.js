import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { json } from 'node:stream/consumers';
import { until } from '../harness/until.ts';
import { askingFor, ofType, pending, submit, useSandbox } from './support/agents.js';
import { packageAgent, serveExecutable } from './support/executable.js';
import { startReceiver } from './support/receiver.js';
import { eventually, logEndedRuns, overHttps, useManager } from './support/reporting.js';

const t = useManager();
/** Another machine, with a Temporal of its own. */
const far = useSandbox();
let chat;
beforeAll(async () => {
  chat = await startReceiver();
});
afterAll(() => chat.close());

const QUICK = { memory: false, loop: { plan: false, check: false } };
const SENDER = { ...QUICK, desk: true, approve: ['mcp__desk__send'] };

const emit = (card) => ['mcp__agentkit__emit_owner_card', card];
const send = (to) => ['mcp__desk__send', { to }];
const copiesOf = (agent, count) =>
  eventually(async () => {
    const { cards } = (await t.manager.get(`/api/cards?status=pending&agent=${agent.name}@${hostname()}`)).body;
    return cards.length === count && cards.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  });
const answer = (server, { id }, body) => server.post(`/api/cards/${id}`, body);
const countedRuns = (agent, runs) =>
  eventually(() => t.reporting(agent.name).then((entry) => entry?.totals.runs >= runs && entry));

test('an executable reports over pinned HTTPS, and is approved from the Inbox with each side restarted', async () => {
  const agent = far.agent(SENDER);
  const executable = await packageAgent(far.sandbox, agent.folder);
  const env = await t.variables();
  far.model.script = askingFor([send('ada')], () => 'It is sent.');
  const first = await serveExecutable(far.sandbox, executable, { env });
  const id = await submit(first, 'go');
  const [card] = await copiesOf(agent, 1);
  await Promise.all([first.stop('SIGKILL'), t.manager.stop('SIGKILL')]);

  await t.startManager();
  const edit = { action: 'approve', input: { to: 'grace' }, allowFor: '1h', matching: ['to'] };
  expect((await answer(t.manager, card, { ...edit, input: { to: 7 } })).status).toBe(400);
  expect((await answer(t.manager, card, edit)).body.card).toMatchObject({ status: 'handled', sending: true });
  await t.manager.stop('SIGKILL');
  const second = await serveExecutable(far.sandbox, executable, { env });
  await second.said(/Cannot report to https:/);
  expect(agent.sent()).toEqual([]);

  await t.startManager();
  const settled = await t.cardOnce(card, ({ outcome }) => outcome);
  expect(settled).toMatchObject({
    sending: false,
    outcome: { status: 'worked' },
    decision: { input: { to: 'grace' } },
  });
  expect(settled.unused).toBeUndefined();
  expect(agent.sent()).toEqual([{ to: 'grace' }]);
  expect((await second.get('/api/grants')).body).toMatchObject([{ matching: { to: 'grace' } }]);
  expect(await countedRuns(agent, 1)).toMatchObject({
    online: true,
    totals: { runs: 1, failed: 0 },
    runs: [{ id, status: 'done', result: 'It is sent.' }],
  });
  await second.stop();
  expect((await t.reporting(agent.name)).online).toBe(false);
});

test('every type of card goes there and back, and of two answers the first to reach the agent wins', async () => {
  const agent = far.agent(
    { ...SENDER, allow: ['Read'], notify: [{ webhook: chat.url, secret: 'a-long-enough-secret' }] },
    { 'work/data.bin': '' },
  );
  const file = randomBytes(1_500_000).toString('base64');
  writeFileSync(agent.path('work/data.bin'), file);
  await logEndedRuns(agent, 230);
  far.model.script = askingFor([
    emit({
      type: 'decision_required',
      title: 'Which plan?',
      options: [{ id: 'a', label: 'Monthly' }],
      inputs: [{ name: 'seats', label: 'Seats', type: 'number', required: true }],
    }),
    emit({ type: 'manual_task', title: 'Sign the form', attachments: ['data.bin'] }),
    send('contested'),
    send('at home'),
    ...['error_alert', 'milestone_reached', 'info'].map((type) => emit({ type, title: type, reportContent: '# Hi' })),
  ]);
  const env = await t.variables();
  const server = await far.sandbox.serve(agent.folder, { env });
  expect((await countedRuns(agent, 230)).totals).toEqual({ runs: 230, failed: 23, costUsd: 2.3 });
  const id = await submit(server, 'go');
  const [decision, task, contested, atHome, , , info] = await copiesOf(agent, 7);
  const own = await pending(server, agent, 7);
  expect(await t.card(info)).toMatchObject({ type: 'info', reportContent: '# Hi' });
  await eventually(async () => (await t.manager.get(`/api/cards/${task.id}/attachments/0`)).body === file);

  const [{ url: link }] = (await chat.post(1)).body.data.cards;
  expect(link).toContain(env.AGENTKIT_REPORT_URL);
  expect([`/inbox/${contested.id}`, `/inbox/${atHome.id}`]).toContain((await overHttps(link)).headers.location);

  await answer(server, own[3], { action: 'approve', input: { to: 'edited at home' } });
  const heard = await t.cardOnce(atHome, ({ outcome }) => outcome);
  expect(heard).toMatchObject({ sending: false, decision: { input: { to: 'edited at home' } } });
  expect((await answer(t.manager, atHome, { action: 'deny' })).status).toBe(409);

  // The agent has its own answer before it can hear the manager's.
  t.manager.child.kill('SIGSTOP');
  await answer(server, own[2], { action: 'deny' }).finally(() => server.child.kill('SIGSTOP'));
  await t.manager.stop('SIGKILL');
  await t.startManager();
  const late = await answer(t.manager, contested, { action: 'approve' }).finally(() => server.child.kill('SIGCONT'));
  expect(late.body.card.sending).toBe(true);
  const lost = await t.cardOnce(contested, ({ sending }) => !sending);
  expect(lost).toMatchObject({ decision: { action: 'deny' }, unused: { action: 'approve' } });

  await answer(t.manager, info, { action: 'dismiss' });
  await answer(t.manager, decision, { option: 'a', values: { seats: '12' } });
  await answer(t.manager, task, { note: 'Signed in blue.' });
  await agent.ended(id);
  expect(far.told()).toMatch(/12[\s\S]*Signed in blue\./);
  expect(agent.sent()).toEqual([{ to: 'edited at home' }]);
  expect(ofType(agent.log(id), 'card_settled').at(-1).decision.via).toMatch(/on the manager/);
  await copiesOf(agent, 2);
  await pending(server, agent, 2);
  expect((await countedRuns(agent, 231)).totals.runs).toBe(231);

  // Forgotten, it comes back with the cards that are still open.
  const key = `${agent.name}@${hostname()}`;
  const headers = { authorization: `Bearer ${t.sandbox.env.AGENTKIT_TOKEN}` };
  await fetch(`${t.manager.url}/api/agentkit/agents/${key}`, { method: 'DELETE', headers });
  far.model.script = () => undefined;
  await server.post('/api/runs');
  await countedRuns(agent, 1);
  await until(async () => (await copiesOf(agent, 2))[0].id.slice(0, 13) !== info.id.slice(0, 13));
});

test('--once reports too, and an approval that expired is asked again from the manager', async () => {
  const agent = far.agent({ ...SENDER, approveTimeout: '1s' });
  const env = await t.variables();
  far.model.script = askingFor([send('ada')]);
  await far.once(agent, 'go', { env });
  expect((await t.reporting(agent.name)).totals.runs).toBe(1);
  const expired = await eventually(
    async () => (await t.manager.get(`/api/cards?agent=${agent.name}@${hostname()}&status=expired`)).body.cards[0],
  );
  expect((await answer(t.manager, expired, { action: 'ask_again' })).status).toBe(200);

  far.agent({ ...SENDER, name: agent.name });
  await far.sandbox.serve(agent.folder, { env });
  const again = await eventually(async () => {
    const open = await t.manager.get(`/api/cards?agent=${agent.name}@${hostname()}&status=pending`);
    return open.body.cards.find(({ revises }) => revises === expired.id);
  });
  await answer(t.manager, again, { action: 'approve' });
  await t.cardOnce(again, ({ outcome }) => outcome);
  expect(agent.sent()).toEqual([{ to: 'ada' }]);
});

test('an agent on the manager’s own Temporal shows nothing twice, and follows an edit to another manager', async () => {
  const { AGENTKIT_REPORT_URL: url, AGENTKIT_REPORT_TOKEN: token, AGENTKIT_REPORT_CERT: cert } = await t.variables();
  const reportTo = (report) => t.agent({ ...SENDER, name: 'neighbour', report: { token, ...report } });
  const agent = reportTo({ url, cert });
  t.model.script = askingFor([send('next door')]);
  const server = await t.sandbox.serve(agent.folder);
  await server.said(/is on this Temporal/);
  const id = await submit(server, 'go');
  await pending(t.manager, agent, 1);
  expect((await t.manager.get('/api/cards?q=next+door')).body.total).toBe(1);
  expect((await t.manager.get('/api/agents')).body.filter(({ name }) => name.startsWith('neighbour'))).toHaveLength(1);

  reportTo({ url, cert: 'AB'.repeat(32) });
  await server.said(/does not have the fingerprint that is set here, so nothing was sent/);

  // This manager speaks only the original's shape.
  const heard = [];
  let decisions = [];
  const manager = createServer(async (request, response) => {
    heard.push(await json(request));
    response.end(JSON.stringify({ ok: true, decisions }));
  });
  await once(manager.listen(0, '127.0.0.1').unref(), 'listening');
  reportTo({ url: `http://127.0.0.1:${manager.address().port}` });
  const [approval] = (await until(() => heard[0])).pending;
  expect(approval).toMatchObject({ tool: 'mcp__desk__send', input: { to: 'next door' }, run: id });

  // An answer that does not fit brings the card back, and one to another agent's card does nothing.
  const other = { agent: { name: 'other', host: 'box' }, pending: [{ id: 'ap-1', tool: 'Bash' }] };
  await t.manager.post('/api/agentkit/report', other, { authorization: `Bearer ${token}` });
  const [notItsOwn] = await pending(t.manager, { name: 'other@box' }, 1);
  const misfit = { id: approval.id, allow: true, answer: { action: 'approve', input: { to: 7 } } };
  decisions = [misfit, { id: notItsOwn.id, allow: true }];
  const again = await until(() => heard.at(-1).pending.find((one) => one.id !== approval.id));
  decisions = [{ id: again.id, allow: true, by: 'Grace' }];
  await until(() => heard.some(({ runs }) => runs[0]?.id === id));
  expect(agent.sent()).toEqual([{ to: 'next door' }]);
  expect((await t.card(notItsOwn)).status).toBe('pending');
});
