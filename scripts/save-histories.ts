// Saves workflow histories for tests/replay.test.js. Run it at each release, after a build, and keep the earlier ones.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { connect } from '../client/temporal/connect.ts';
import type { CardSummary } from '../domain/cards/card.ts';
import { VERSION } from '../domain/version.ts';
import { PROJECT } from '../harness/environment.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';

const folder = join(PROJECT, 'tests/fixtures/histories', VERSION);
const emit = 'mcp__agentkit__emit_owner_card';
const sandbox = await Sandbox.create(({ step, input, message, results }) => {
  if (step === 'judge') return '{"verdict": "PASS", "reasons": "As expected."}';
  if (step === 'check' && input === 'partial') return '{"done": false, "remaining": "All of it."}';
  if (step !== 'act' || input === 'partial' || results.length > 0 || message.includes('have been settled'))
    return undefined;
  const calls = [
    { tool: 'Bash', input: { command: 'true' } },
    { tool: emit, input: { type: 'info', title: 'A note' } },
    ...(input === 'answered'
      ? [{ tool: emit, input: { type: 'manual_task', title: 'Too late', expiresIn: '1s' } }]
      : []),
  ];
  return { calls };
});
sandbox.env.AGENTKIT_KEY = Buffer.alloc(32).toString('hex');

try {
  const server = await sandbox.serve(
    sandbox.writeAgent({ name: 'replayed', approve: ['Bash'], loop: { maxSteps: 2 } }),
  );
  const start = async (input: string): Promise<string> =>
    (await server.post<{ id: string }>('/api/runs?wait=false', { input })).body.id;
  const reaches = (id: string, status: string): Promise<unknown> =>
    until(async () =>
      (await server.get<{ id: string; status: string }[]>('/api/runs')).body.some(
        (run) => run.id === id && run.status === status,
      ),
    );
  const [answered, cancelled, open, partial] = [
    await start('answered'),
    await start('cancelled'),
    await start('open'),
    await start('partial'),
  ];
  await Promise.all([reaches(open, 'waiting'), reaches(partial, 'partial')]);
  for (const card of (await server.get<{ cards: CardSummary[] }>('/api/cards?status=pending')).body.cards) {
    if (card.run === answered) await server.post(`/api/cards/${card.id}`, { action: card.actions[0]?.id });
  }
  await server.post(`/api/runs/${cancelled}/cancel`);
  await Promise.all([reaches(answered, 'done'), reaches(cancelled, 'cancelled')]);

  const cases = '[{ input: partial, expect: It falls short. }, { input: partial }, { input: partial }]';
  const tested = sandbox.writeAgent(
    { name: 'tested', loop: { plan: false, maxSteps: 1 }, memory: false },
    { 'tests.yaml': cases },
  );
  const { stdout, stderr } = await sandbox.cli(['test', tested, '--jobs=2']);
  if (!stdout.includes('1 of 3 cases passed')) throw new Error(stdout + stderr);

  const temporal = await connect({ env: sandbox.env });
  mkdirSync(folder, { recursive: true });
  for await (const { workflowId, type } of temporal.client.workflow.list({ query: "WorkflowType != 'keyMarker'" })) {
    const history = JSON.parse(historyToJSON(await temporal.client.workflow.getHandle(workflowId).fetchHistory()));
    const anonymous = JSON.stringify({ workflowId, history }).replace(/\d+@[^"-]+[^"]*/g, 'worker');
    writeFileSync(join(folder, `${type}-${workflowId.replaceAll('/', '-')}.json`), `${anonymous}\n`);
  }
  await temporal.close();
} finally {
  await sandbox.close();
}
