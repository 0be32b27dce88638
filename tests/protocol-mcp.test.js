import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PINNED_VERSION } from '../client/temporal/binary.ts';
import { AGENTKIT } from '../harness/agent-process.ts';
import { until } from '../harness/until.ts';
import { askingFor, calling, NEVER, pending, useSandbox } from './support/agents.js';
import { GATED, runClient, useStdio } from './support/protocols.js';

const context = useSandbox();
const start = useStdio(context, 'mcp');
const runsOf = (agent) => readdirSync(agent.path('.agentkit/runs')).map((file) => file.replace('.jsonl', ''));
const acting = (input) => until(() => context.model.requests.some((one) => one.step === 'act' && one.input === input));

test('the tool is listed, and bad calls are refused, with no Temporal started', async () => {
  const agent = context.agent({ name: 'front-desk-2', title: 'Front desk' });
  const command = start(agent, { AGENTMGR_HOME: agent.path('unused-home') });
  const client = await command.mcp();
  expect((await client.listTools()).tools).toMatchObject([
    { name: 'ask_front_desk_2', description: 'Front desk: Do the job.', inputSchema: { required: ['task'] } },
  ]);
  await expect(client.callTool({ name: 'ask', arguments: { task: 'x' } })).rejects.toMatchObject({ code: -32602 });
  expect(await client.callTool({ name: 'ask_front_desk_2', arguments: {} })).toMatchObject({ isError: true });
  await context.sandbox.cli(['pause', agent.folder]);
  expect(await client.callTool({ name: 'ask_front_desk_2', arguments: { task: 'x' } })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('was paused') }],
  });
  expect(await command.hangUp()).toBe(0);
  expect(readdirSync(agent.folder)).not.toContain('unused-home');
});

test.each(['acp', 'mcp'])('agentkit %s refuses to start when its switch is off', async (protocol) => {
  const agent = context.agent({ interfaces: { [protocol]: false } });
  expect(await context.sandbox.cli([protocol, agent.folder])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`Set interfaces.${protocol} to true`),
  });
});

test('the MCP inspector calls the tool', async () => {
  const agent = context.agent({ name: 'inspected' });
  context.model.script = ({ step, input }) => (step === 'act' ? `Did: ${input}` : undefined);
  const variables = Object.entries(context.sandbox.env).flatMap(([name, value]) => ['-e', `${name}=${value}`]);
  const { exitCode, stdout } = await runClient(context, 'mcp-inspector', [
    ...['--cli', process.execPath, AGENTKIT, 'mcp', agent.folder, ...variables],
    ...['--method', 'tools/call', '--tool-name', 'ask_inspected', '--tool-arg', 'task=count'],
  ]);
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ content: [{ type: 'text', text: 'Did: count' }], isError: false });
});

test('a call reports progress; cancelling it ends the run, but going away does not', async () => {
  const agent = context.agent({ name: 'slow', loop: { maxSteps: 1 } });
  context.model.script = ({ step, input }) => {
    if (input === 'too hard') return step === 'check' ? '{"done": false, "remaining": "all"}' : undefined;
    return step === 'act' ? NEVER : undefined;
  };
  const command = start(agent);
  const client = await command.mcp();
  const ask = (task, options) => client.callTool({ name: 'ask_slow', arguments: { task } }, undefined, options);
  const progress = [];
  const cancelling = new AbortController();
  ask('stop me', { signal: cancelling.signal, onprogress: ({ message }) => progress.push(message) }).catch(() => {});
  await acting('stop me');
  await until(() => progress.includes('act…'));
  cancelling.abort();
  expect((await agent.ended(runsOf(agent)[0])).status).toBe('cancelled');

  expect(await ask('too hard')).toMatchObject({ isError: true, _meta: { agentkit: { status: 'partial' } } });

  ask('keep me').catch(() => {});
  await acting('keep me');
  expect(await command.hangUp()).toBe(0);
  await client.close();
  context.model.script = () => undefined;
  await context.sandbox.serve(agent.folder);
  const kept = runsOf(agent).find((id) => agent.log(id)[0].input === 'keep me');
  expect(await agent.ended(kept)).toMatchObject({ status: 'done', source: 'mcp' });
});

test('one agent delegates to another in the default home, and only the owner can approve for it', async () => {
  const { env } = context.sandbox;
  // Where a user's Temporal lies, since a tool server is not told of AGENTKIT_TEMPORAL_BIN.
  const cache = join(env.HOME, '.cache/agentkit/temporal', PINNED_VERSION);
  mkdirSync(cache, { recursive: true });
  symlinkSync(env.AGENTKIT_TEMPORAL_BIN, join(cache, 'temporal'));
  const forEngine = Object.entries(env).filter(([name]) => /^(ANTHROPIC|CLAUDE|DISABLE|AGENTKIT_CLAUDE)_/.test(name));
  const mailer = context.agent({ name: 'mailer', ...GATED });
  const tool = { command: 'node', args: [AGENTKIT, 'mcp'], cwd: '../mailer', env: Object.fromEntries(forEngine) };
  const boss = context.agent({ name: 'boss', tools: { mailer: tool }, allow: ['mcp__mailer__ask_mailer'] });
  const scripts = {
    'see to Ann': calling([['mcp__mailer__ask_mailer', { task: 'write to Ann' }]]),
    'write to Ann': askingFor([['mcp__desk__send', { to: 'ann' }]], () => 'Ann has her letter.'),
  };
  context.model.script = (asked) => scripts[asked.input](asked);

  const server = await context.sandbox.serve(boss.folder);
  const reply = server.post('/api/runs', { input: 'see to Ann' });
  const [card] = await pending(server, mailer, 1);
  expect(mailer.sent()).toEqual([]);
  await server.post(`/api/cards/${card.id}`, { action: 'approve' });
  expect((await reply).body).toMatchObject({ status: 'done', result: expect.stringContaining('Ann has her letter.') });
  expect(mailer.sent()).toEqual([{ to: 'ann' }]);
});
