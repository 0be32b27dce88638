import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { createParser } from 'eventsource-parser';
import { until } from '../harness/until.ts';
import { askingFor, calling, ofType, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const quick = { memory: false, loop: { plan: false, check: false } };
const emit = (card) => ['mcp__agentkit__emit_owner_card', card];
const owner = () => ({ authorization: `Bearer ${t.sandbox.env.AGENTKIT_TOKEN}` });
const resultsOf = async (server, calls) => {
  t.model.script = calling(calls);
  return JSON.parse((await server.post('/api/runs')).body.result);
};

test('blocking cards hold the run until they are answered, and validated answers reach the agent', async () => {
  const agent = t.agent({ ...quick, role: 'Buyer' });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = askingFor([
    emit({
      type: 'decision_required',
      title: 'Which plan?',
      options: [
        { id: 'a', label: 'Monthly' },
        { id: 'b', label: 'Yearly' },
      ],
      inputs: [
        { name: 'seats', label: 'Seats', type: 'number', required: true },
        { name: 'from', label: 'From', type: 'date' },
      ],
    }),
    emit({ type: 'manual_task', title: 'Sign the form' }),
    emit({
      type: 'approval_needed',
      title: 'Go ahead?',
      actions: [{ id: 'go', label: 'Approve & send', style: 'primary' }],
    }),
    emit({ type: 'manual_task', title: 'Quickly', expiresIn: '1s' }),
  ]);
  const id = await submit(server, 'go');
  await until(() => ofType(agent.log(id), 'card_settled').length === 1);
  const [decision, task, approval] = await pending(server, agent, 3);
  expect(decision).toMatchObject({ agent: agent.name, role: 'Buyer', run: id, priority: 'medium' });
  expect(decision.expiresAt).toBeUndefined();

  const misfits = [
    [{ values: { seats: 3 } }, 'option: choose one of a, b'],
    [{ option: 'a' }, 'values.seats: give a number'],
    [{ option: 'a', values: { seats: 3, from: '1/2/2027' } }, 'values.from: give a date'],
    [{ option: 'a', values: { seats: 3, other: 1 } }, 'other'],
    [{ action: 'launch' }, 'action: choose one of submit, dismiss'],
    [{ option: 'a', values: { seats: 3 }, allowFor: '1h' }, 'only with approving a tool call'],
  ];
  for (const [answer, problem] of misfits) {
    expect(await server.post(`/api/cards/${decision.id}`, answer)).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(problem) },
    });
  }
  expect((await t.sandbox.cli(['inbox', 'answer', decision.id, '--option', 'b', '--value', 'seats=12'])).code).toBe(0);
  expect(t.told()).toBeUndefined();
  const answers = [
    { id: task.id, action: 'dismiss' },
    { id: approval.id },
    { id: decision.id, action: 'dismiss' },
    { id: 'card-none' },
  ];
  expect((await server.post('/api/cards', { answers })).body.results.map(({ status }) => status)).toEqual([
    200, 200, 409, 404,
  ]);

  expect((await agent.ended(id)).reason).toBe('Nobody answered "Quickly" in time.');
  expect(t.told()).toMatch(
    /"option":"b","values":\{"seats":12\}.*dismissed it\. That is a no.*"action":"go".*It expired/s,
  );
  const statuses = (await server.get(`/api/cards?agent=${agent.name}`)).body.cards
    .filter(({ run }) => run)
    .map(({ status }) => status);
  expect(statuses).toEqual(['expired', 'handled', 'dismissed', 'handled']);
});

test('other cards outlive their run, are sorted, searched, paged and streamed, and trace events stay out', async () => {
  const agent = t.agent({ memory: false });
  const server = await t.sandbox.serve(agent.folder);
  const streamed = [];
  const leave = new AbortController();
  const stream = await fetch(`${server.url}/api/cards/events`, { headers: owner(), signal: leave.signal });
  const parser = createParser({ onEvent: ({ data }) => streamed.push(JSON.parse(data)) });
  stream.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
    .catch(() => {});

  const calls = [
    emit({ type: 'info', title: 'Café deployment', priority: 'low' }),
    emit({ type: 'error_alert', title: 'Disk', description: '東京のサーバーが停止', priority: 'urgent' }),
    emit({ type: 'milestone_reached', title: 'Older' }),
    emit({ type: 'milestone_reached', title: 'Newer' }),
  ];
  t.model.script = (asked) => {
    const reply = calling(calls)(asked);
    return reply?.calls && asked.results.length === 0 ? { ...reply, text: 'Let me tell the owner.' } : reply;
  };
  const run = (await server.post('/api/runs')).body;
  expect(run.status).toBe('done');
  await pending(server, agent, 4);

  const titles = async (query) =>
    (await server.get(`/api/cards?agent=${agent.name}&${query}`)).body.cards.map(({ title }) => title);
  expect(await titles('')).toEqual(['Disk', 'Newer', 'Older', 'Café deployment']);
  expect(await titles('q=PLOY+cafe')).toEqual(['Café deployment']);
  expect(await titles(`q=${encodeURIComponent('サーバー')}`)).toEqual(['Disk']);
  expect(await titles('q=%22')).toEqual([]);
  expect(await titles('type=milestone_reached')).toEqual(['Newer', 'Older']);
  const page = (await server.get(`/api/cards?agent=${agent.name}&status=pending&limit=2`)).body;
  expect(page.total).toBe(4);
  expect((await t.sandbox.cli(['inbox', 'answer', page.cards[1].id, '--note', 'Seen'])).code).toBe(0);
  expect(await titles(`status=pending&limit=2&cursor=${page.next}`)).toEqual(['Older', 'Café deployment']);

  await until(() => streamed.some(({ title, status }) => title === 'Newer' && status === 'handled'));
  leave.abort();
  expect(
    streamed
      .filter((card) => card.agent === agent.name)
      .map(({ title, status }) => `${title} ${status}`)
      .sort(),
  ).toEqual(['Café deployment pending', 'Disk pending', 'Newer handled', 'Newer pending', 'Older pending']);
  await until(() => agent.log(run.id).at(-1).decision?.note === 'Seen');
  const traces = agent.log(run.id).filter(({ type }) => /^(ceo|plan)_/.test(type));
  expect(traces).toMatchObject([
    { type: 'plan_proposed' },
    { type: 'plan_execution_started' },
    { type: 'ceo_thinking', text: 'Let me tell the owner.' },
    { type: 'plan_execution_finished' },
  ]);
});

test('a malformed card gets an error that the model can act on, and attachments keep to what it may read', async () => {
  const agent = t.agent({ ...quick, allow: ['Read'] }, { 'work/empty.txt': '', 'outside.txt': 'private' });
  const content = randomBytes(2_500_000);
  writeFileSync(agent.path('work/data.html'), content);
  const server = await t.sandbox.serve(agent.folder);
  const results = await resultsOf(server, [
    emit({ type: 'news', title: '' }),
    emit({ type: 'info', title: 'x', inputs: [{ name: 'a', label: 'A' }] }),
    emit({ type: 'info', title: 'x', reportContent: 'x'.repeat(300_000) }),
    emit({ type: 'report_ready', title: 'x' }),
    emit({ type: 'info', title: 'x', attachments: ['../outside.txt'] }),
    emit({ type: 'info', title: 'x', attachments: ['missing.txt'] }),
    emit({ type: 'info', title: 'Files', attachments: ['empty.txt', 'data.html'] }),
  ]);
  const problems = [
    /type: .*"info".*title: /,
    /use decision_required/,
    /256 KB/,
    /metadata\.deliverableId/,
    /only what you may read/,
    /no file at missing/,
  ];
  expect(results.slice(0, -1)).toEqual(problems.map((text) => ({ isError: true, text: expect.stringMatching(text) })));

  const [{ id }] = await pending(server, agent, 1);
  writeFileSync(agent.path('work/data.html'), 'changed');
  // Another agent's server has no access to this agent's folder, as one on another host would not.
  const elsewhere = await t.sandbox.serve(t.agent().folder);
  const download = await fetch(`${elsewhere.url}/api/cards/${id}/attachments/1`, { headers: owner() });
  expect(download.headers.get('content-disposition')).toBe('attachment; filename=data.html');
  expect(Buffer.from(await download.arrayBuffer()).equals(content)).toBe(true);
  expect(await t.sandbox.cli(['inbox', 'attachment', id, '0'])).toMatchObject({ code: 0, stdout: '' });
  expect((await elsewhere.get(`/api/cards/${id}/attachments/2`)).status).toBe(404);
});

test('a report ships only with a PASS for that content, from a session of its own', async () => {
  const agent = t.agent({
    ...quick,
    goal: 'Report the totals.',
    instructions: 'PRIVATE working notes',
    model: 'sonnet',
  });
  const server = await t.sandbox.serve(agent.folder);
  const report = (reportContent) =>
    emit({ type: 'report_ready', title: 'Totals', reportContent, metadata: { deliverableId: 'totals' } });
  const act = calling([
    report('TODO'),
    report('TODO'),
    report('garbled'),
    report('Total: 7'),
    report('Total: 7'),
    report('Total: TODO'),
  ]);
  t.model.script = (asked) => {
    if (asked.step !== 'evaluate') return act(asked);
    if (asked.body.includes('garbled')) return 'PASS, I suppose';
    return JSON.stringify(
      asked.message.includes('TODO')
        ? { verdict: 'FAIL', reasons: 'It has a placeholder.' }
        : { verdict: 'PASS', reasons: 'Complete.' },
    );
  };
  const run = (await server.post('/api/runs')).body;

  const failed = expect.stringMatching(/FAIL.*It has a placeholder/);
  const sent = expect.stringContaining("is in the owner's Inbox");
  expect(JSON.parse(run.result).map(({ text }) => text)).toEqual([
    failed,
    failed,
    expect.stringContaining('no verdict'),
    sent,
    sent,
    failed,
  ]);
  const evaluations = t.model.requests.filter(({ step }) => step === 'evaluate');
  expect(evaluations).toHaveLength(5);
  expect(evaluations[0].message).toContain('Report the totals.');
  expect(evaluations.filter(({ body, tools }) => body.includes('PRIVATE') || tools.length > 0)).toEqual([]);
  expect(run.costUsd).toBeCloseTo(t.model.requests.length * 0.003);
  const [{ id }] = await pending(server, agent, 1);
  expect((await server.get(`/api/cards/${id}`)).body).toMatchObject({
    reportContent: 'Total: 7',
    evaluation: { pass: true, reasons: 'Complete.' },
  });
  expect(ofType(agent.log(run.id), 'evaluated').map(({ pass }) => pass)).toEqual([false, null, null, true, false]);
});
