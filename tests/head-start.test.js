import { RunStore } from '../client/runs/store.ts';
import { until } from '../harness/until.ts';
import { calling, submit, useSandbox } from './support/agents.js';

const t = useSandbox();

test('a step that began before Temporal asked for it makes no call if the workflow was terminated', async () => {
  const agent = t.agent({ desk: true, allow: ['mcp__desk__*'] });
  const client = await t.temporal();
  const server = await t.sandbox.serve(agent.folder);
  const sending = calling([['mcp__desk__send', { to: 'ana' }]]);
  let id;
  t.model.script = async (asked) => {
    if (asked.step !== 'plan') return sending(asked);
    const workflow = client.workflow.getHandle(await until(() => id));
    await until(async () => (await workflow.describe().catch(() => {}))?.raw.pendingActivities[0]?.lastStartedTime);
    await workflow.terminate();
  };

  // The agent's sweep for terminated workflows may end a run before its act step begins. Then another is needed.
  await until(async () => {
    id = undefined;
    id = await submit(server, 'go');
    expect(await agent.ended(id)).toMatchObject({ status: 'failed', reason: expect.stringContaining('terminated') });
    return t.steps().includes('act');
  });
  expect(t.steps().slice(-2)).toEqual(['plan', 'act']);
  expect(agent.sent()).toEqual([]);
});

test('a cancel that reached only the log stops the run at the next step', async () => {
  const agent = t.agent({ desk: true, allow: ['mcp__desk__*'] });
  const server = await t.sandbox.serve(agent.folder);
  const store = new RunStore(agent.path('.agentkit'));
  t.model.script = async (asked) => {
    if (asked.step !== 'plan') return calling([['mcp__desk__send', { to: 'ana' }]])(asked);
    const cancel = { t: new Date().toISOString(), type: 'cancel_requested', by: 'ana' };
    await store.append(store.openIds()[0], cancel, { durable: true });
  };

  expect((await server.post('/api/runs')).body.status).toBe('cancelled');
  expect(agent.sent()).toEqual([]);
});
