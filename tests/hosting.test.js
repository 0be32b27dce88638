import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunStore } from '../client/runs/store.ts';
import { GO_SIGNAL } from '../domain/run/activities.ts';
import { until } from '../harness/until.ts';
import { calling, NEVER, submit, useSandbox } from './support/agents.js';
import { expectOrderlyBacklog } from './support/backlog.js';

const t = useSandbox();

test('a backlog finishes over a restart, oldest first, never more than `concurrency` at a time', () =>
  expectOrderlyBacklog(t, 16, 2));

test('--once beside a running agent hands its run to that agent', async () => {
  const agent = t.agent({ desk: true });
  await t.sandbox.serve(agent.folder);
  let servers;
  t.model.script = () => {
    servers = t.toolServers().length;
  };
  expect((await t.once(agent)).run.status).toBe('done');
  expect(servers).toBe(1);
});

test('--once alone leaves the backlog alone, and so does a cancel', async () => {
  const agent = t.agent();
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = () => NEVER;
  const [begun, queued, unwanted] = [
    await submit(server, 'begun'),
    await submit(server, 'queued'),
    await submit(server, 'unwanted'),
  ];
  await until(() => t.model.requests.length > 0);
  await server.stop('SIGKILL');
  t.model.script = () => undefined;
  t.model.requests.length = 0;

  expect((await t.once(agent, 'mine')).run.status).toBe('done');
  expect((await t.sandbox.cli(['runs', 'cancel', unwanted, agent.folder])).stderr).toContain('cancelled');
  expect(new Set(t.model.requests.map(({ input }) => input))).toEqual(new Set(['mine']));

  await t.sandbox.serve(agent.folder);
  expect([(await agent.ended(begun)).status, (await agent.ended(queued)).status]).toEqual(['done', 'done']);
});

test('a second `run` stands by, and takes over when the first dies', async () => {
  const agent = t.agent();
  const first = await t.sandbox.serve(agent.folder);
  const second = await t.sandbox.launch(['run', agent.folder]).said(/Standing by.*chat and API/s);
  expect((await second.post('/api/runs')).body.status).toBe('done');
  await first.stop('SIGKILL');
  expect((await second.post('/api/runs')).body.status).toBe('done');
});

test('a second folder that claims a live name is refused', async () => {
  const agent = t.agent();
  cpSync(agent.folder, `${agent.folder}-copy`, { recursive: true });
  await t.sandbox.serve(agent.folder);
  for (const more of [[], ['--once', 'go']]) {
    const { code, stderr } = await t.sandbox.cli(['run', `${agent.folder}-copy`, ...more]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(`is already running from ${agent.folder}. Stop it`)]);
  }
});

test('another home works through TEMPORAL_ADDRESS, but cannot take a live name', async () => {
  const [ours, theirs] = [t.agent(), t.agent()];
  cpSync(ours.folder, `${ours.folder}-copy`, { recursive: true });
  await (await t.sandbox.serve(ours.folder)).post('/api/runs');
  await t.temporal();
  const env = {
    AGENTMGR_HOME: join(t.sandbox.folder, 'elsewhere'),
    TEMPORAL_ADDRESS: t.connection.address,
    AGENTKIT_KEY: readFileSync(join(t.sandbox.env.HOME, '.agentmanager/private/key'), 'utf8').trim(),
  };
  expect((await t.once(theirs, 'go', { env })).run.status).toBe('done');
  expect((await t.sandbox.cli(['run', `${ours.folder}-copy`], { env })).stderr).toContain('is already running as');
});

test('Temporal shows each step with a summary, and stores no text in the clear', async () => {
  const agent = t.agent();
  t.model.script = ({ step }) =>
    ({ act: 'a very private reply', check: '{"done": false, "remaining": "very private"}' })[step];
  const { run } = await t.once(agent, 'a very private input');
  const client = await t.temporal();
  const workflow = client.workflow.getHandle(run.id);
  expect((await workflow.describe()).status.name).toBe('FAILED');
  await expect(workflow.result()).rejects.toMatchObject({ cause: { type: 'partial' } });

  const scheduled = (await workflow.fetchHistory()).events.filter(
    (event) => event.activityTaskScheduledEventAttributes,
  );
  const [codec] = t.connection.dataConverter.payloadCodecs;
  const summaries = await codec.decode(scheduled.map((event) => event.userMetadata.summary));
  expect(summaries.slice(0, 3).map(({ data }) => JSON.parse(Buffer.from(data)))).toEqual([
    'Plan the work',
    'Act, round 1 of at most 4',
    'Check round 1 against the goal',
  ]);
  expect(t.filesHolding('very private', join(t.sandbox.env.HOME, '.agentmanager'))).toEqual([]);
});

test("a rule that reads everything does not open another agent's secrets", async () => {
  const other = t.agent({}, { '.env': 'KEY=needle', 'agent.log': 'needle', 'notes.txt': 'in the open' });
  await t.once(other);
  // A copy takes its name.
  const copy = `${other.folder}-copy`;
  cpSync(other.path('agent.yaml'), join(copy, 'agent.yaml'));
  await t.once({ folder: copy });
  const reads = ['notes.txt', '.env', 'agent.log', '.agentkit/runs.index'].map((name) => other.path(name));
  t.model.script = calling(reads.map((file_path) => ['Read', { file_path }]));
  const { run } = await t.once(t.agent({ allow: [`Read(/${t.sandbox.folder}/**)`] }));
  const [open, ...closed] = JSON.parse(run.result).map(({ text }) => text);
  expect(open).toContain('in the open');
  expect(closed).toEqual(Array(3).fill(expect.stringMatching(/private to agentkit|denied/)));
});

test('nor those of an agent that started later, even to a search by an engine that was already waiting', async () => {
  const server = await t.sandbox.serve(t.agent({ allow: [`Read(/${t.sandbox.folder}/**)`, 'Grep'] }).folder);
  await until(() => t.engines().length > 0);
  const other = t.agent({}, { '.env': 'KEY=needle', 'notes.txt': 'a needle in the open' });
  await t.once(other);
  t.model.script = calling([
    ['Read', { file_path: other.path('.env') }],
    ['Grep', { pattern: 'needle', path: other.folder, output_mode: 'content' }],
  ]);
  const [read, search] = JSON.parse((await server.post('/api/runs')).body.result).map(({ text }) => text);
  expect(read).toMatch(/private to agentkit|denied/);
  expect(search).toContain('in the open');
  expect(search).not.toContain('KEY=');
});

test('--once sees its workflow closed, though signals make Temporal turn its last task down', async () => {
  const agent = t.agent({ memory: false, loop: { plan: false, check: false } });
  const client = await t.temporal();
  const running = t.once(agent);
  const id = await until(() => new RunStore(agent.path('.agentkit')).openIds()[0]);
  const workflow = client.workflow.getHandle(id);
  await until(() => t.steps().length > 0);
  while (!agent.log(id).some(({ type }) => type === 'end')) await workflow.signal(GO_SIGNAL).catch(() => {});
  await running;
  expect((await workflow.describe()).status.name).toBe('COMPLETED');
});
