import { execa } from 'execa';
import { AGENTKIT } from '../harness/agent-process.ts';
import { until } from '../harness/until.ts';
import { askingFor, ofType, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const gated = (spec) =>
  t.agent({ desk: true, approve: ['mcp__desk__send'], memory: false, loop: { plan: false, check: false }, ...spec });
const send = (to) => ['mcp__desk__send', { to }];

test('nothing but the owner approves, and a terminated card is a no', async () => {
  const agent = gated();
  const server = await t.sandbox.serve(agent.folder);
  let release;
  const turnEnds = new Promise((resolve) => {
    release = resolve;
  });
  t.model.script = (asked) =>
    asked.results.length === 2 ? turnEnds : askingFor([send('kept'), send('terminated')])(asked);
  const id = await submit(server, 'go');
  const [kept, terminated] = await pending(server, agent, 2);

  const gatewayToken = t
    .engines()[0]
    .environment.find((line) => line.startsWith('AGENTKIT_GATEWAY_TOKEN='))
    .split('=')[1];
  const callerToken = (await t.sandbox.cli(['token', 'create', 'script'])).stdout.trim();
  const cookie = (await server.get(/sign in: (\S+)/.exec(server.stderr)[1])).headers.get('set-cookie').split(';')[0];
  const strangers = [
    [{ authorization: '' }, 401],
    [{ authorization: `Bearer ${callerToken}` }, 403],
    [{ authorization: `Bearer ${gatewayToken}` }, 401],
    [{ authorization: '', cookie, origin: 'https://example.com', 'content-type': 'text/plain' }, 403],
  ];
  for (const [headers, status] of strangers) {
    expect((await server.post(`/api/approvals/${kept.id}`, { allow: true }, headers)).status).toBe(status);
    expect((await server.post(`/api/cards/${kept.id}`, { action: 'approve' }, headers)).status).toBe(status);
    expect((await server.post('/api/cards', { answers: [{ id: kept.id, action: 'approve' }] }, headers)).status).toBe(
      status,
    );
  }
  await server.get(`/api/approvals/${kept.id}?allow=true`);
  await server.get(`/api/cards/${kept.id}?action=approve`);
  const fromEngine = await t.sandbox.cli(['inbox', 'approve', kept.id], { env: { AGENTKIT_ENGINE_ID: 'any' } });
  expect(fromEngine).toMatchObject({ code: 1, stderr: expect.stringContaining('Only the owner') });

  await t.temporal();
  const temporal = (...args) =>
    execa(t.sandbox.env.AGENTKIT_TEMPORAL_BIN, ['workflow', ...args, '--address', t.connection.address], {
      env: { HOME: t.sandbox.env.HOME },
      extendEnv: false,
    });
  const forged = JSON.stringify({
    card: kept.id,
    id: 'x',
    action: 'approve',
    by: 'x',
    via: 'x',
    at: new Date().toISOString(),
  });
  await temporal('signal', '-w', kept.id, '--name', 'decide', '--input', forged);
  await temporal('signal', '-w', kept.id, '--name', 'decide');
  await temporal('signal', '-w', id, '--name', 'raise', '--input', '{}');
  await temporal('terminate', '-w', terminated.id);
  release();

  expect(await pending(server, agent, 1)).toMatchObject([{ id: kept.id }]);
  expect((await server.post(`/api/cards/${kept.id}`, { action: 'deny' })).status).toBe(200);
  expect((await agent.ended(id)).status).toBe('done');
  expect(t.told()).toMatch(/denied it.*closed without an answer/s);
  expect(agent.sent()).toEqual([]);
});

test('with no one to ask the answer is no at once, and with --wait the command line can answer', async () => {
  const agent = gated();
  t.model.script = askingFor([send('customer')]);
  const { code, events } = await t.once(agent);
  expect(code).toBe(2);
  expect(ofType(events, 'call_refused')).toMatchObject([{ reason: expect.stringContaining('no one to ask') }]);
  expect(ofType(events, 'card_opened')).toEqual([]);

  const command = await t.sandbox.launch(['run', agent.folder, '--once', 'go', '--wait']).said(/waiting for the owner/);
  const [, id] = /card (ap-\w+)/.exec(command.stderr);
  const listed = await until(async () => {
    const { stdout } = await t.sandbox.cli(['inbox', '--agent', agent.name]);
    return stdout.includes(id) && stdout;
  });
  expect(listed).toMatch(new RegExp(`${id} +high +pending.*Approve desk: send\\? to: customer`));
  expect((await t.sandbox.cli(['inbox', 'approve', id, '--input', '{"to": "edited"}'])).stdout).toBe(
    `${id}: approve\n`,
  );
  expect(await command.exited).toBe(0);
  expect(agent.sent()).toEqual([{ to: 'edited' }]);
  expect((await t.sandbox.cli(['inbox', 'show', id])).stdout).toMatch(
    /to: customer.*answered "approve".*command line.*Edited to\n +to: edited.*Outcome: worked/s,
  );
});

test('a --once run that waits for the owner hands the agent to a `run` that starts meanwhile', async () => {
  const agent = gated();
  t.model.script = askingFor([send('customer')]);
  const command = await t.sandbox.launch(['run', agent.folder, '--once', 'go', '--wait']).said(/waiting for the owner/);
  const server = await t.sandbox.serve(agent.folder);
  await server.post(`/api/cards/${(await pending(server, agent, 1))[0].id}`, { action: 'approve' });
  expect(await command.exited).toBe(0);
  expect(agent.sent()).toHaveLength(1);
});

test('--once on a terminal asks there', async () => {
  const agent = gated();
  t.model.script = askingFor([send('first'), send('second'), send('third')]);
  const line = `${process.execPath} ${AGENTKIT} run ${agent.folder} --once go`;
  const terminal = execa('script', ['-qec', line, '/dev/null'], { env: t.sandbox.env, extendEnv: false });
  let screen = '';
  terminal.stdout.on('data', (text) => {
    screen += text;
  });
  const type = async (prompt, keys) => {
    await until(() => prompt.test(screen));
    screen = '';
    terminal.stdin.write(`${keys}\r`);
  };
  await type(/to: first.*Your answer/s, 'perhaps');
  await type(/Type one of.*Your answer/s, 'Y');
  await type(/to: second.*Your answer/s, 'n');
  await type(/A note/, 'not this one');
  await type(/to: third.*Your answer/s, 'edit');
  await type(/Arguments.*third/s, '\u0015{"to": "fourth"}');

  expect((await terminal).exitCode).toBe(0);
  expect(agent.sent().map(({ to }) => to)).toEqual(['first', 'fourth']);
  expect(t.told()).toContain('not this one');
});
