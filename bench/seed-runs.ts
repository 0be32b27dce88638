import pMap from 'p-map';
import { Memory } from '../activities/state/memory.ts';
import { loadAgent } from '../client/agent/load.ts';
import { RunStore } from '../client/runs/store.ts';
import { runWorkflowOptions } from '../client/runs/workflow.ts';
import { connect } from '../client/temporal/connect.ts';
import { RUN_WORKFLOW } from '../domain/run/activities.ts';
import type { Run } from '../domain/run/events.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';

const AT_ONCE = 16;
const PATIENCE_MS = 10 * 60 * 1000;

/** Gives a stopped agent a past: `count` copies of one real run's log, each with a lesson and a closed workflow. */
export async function seedRuns(sandbox: Sandbox, folder: string, count: number): Promise<void> {
  const { stdout } = await sandbox.cli(['run', folder, '--once', 'a note', '--json']);
  const real: Run = JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
  const agent = loadAgent(folder);
  const store = new RunStore(agent.stateFolder);
  const memory = new Memory(agent.stateFolder);
  const [{ t: _t, type: _type, ...request }, ...events] = store.get(real.id);
  const { client, close } = await connect({ env: sandbox.env });

  async function seed(number: number): Promise<void> {
    const id = `seeded-${agent.spec.name}-${number}`;
    await store.accept(id, request);
    for (const event of events)
      await store.append(id, event.type === 'end' ? { ...event, id } : event, { durable: false });
    await memory.learn(id, `Customer ${number} wants notes to be short, and to name the ticket that they are about.`);
    await client.workflow.start(RUN_WORKFLOW, {
      ...runWorkflowOptions('seeded', { ...request, id }),
      workflowExecutionTimeout: 1,
    });
  }

  try {
    await pMap(Array(count).keys(), seed, { concurrency: AT_ONCE });
    const closed = `WorkflowId STARTS_WITH 'seeded-${agent.spec.name}-' AND ExecutionStatus = 'TimedOut'`;
    await until(async () => (await client.workflow.count(closed)).count === count, PATIENCE_MS);
  } finally {
    await close();
  }
}
