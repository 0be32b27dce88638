import assert from 'node:assert/strict';
import type { Run } from '../domain/run/events.ts';
import type { RunSummary } from '../domain/run/summary.ts';
import { isAlive, Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { type Figure, formatted, median, timed } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { megabytes, partsOf } from './process-use.ts';
import { scaled } from './scale.ts';
import { seedRuns } from './seed-runs.ts';

const FEW = 100;
const ROUNDS = 5;
const REQUESTS = 21;
const MOST_GROWTH = 1.5;

interface Home {
  sandbox: Sandbox;
  agent: NotesAgent;
  samples: Record<string, number>[];
}

/** An agent with a long past against one with a short one. Each has a home, and so a Temporal, of its own. */
export async function history(sandbox: Sandbox): Promise<Figure[]> {
  const many = Math.max(FEW, scaled(10_000));
  const other = await Sandbox.create();
  try {
    const [young, old] = [await aged(other, FEW), await aged(sandbox, many)];
    for (let round = 0; round < ROUNDS; round++)
      for (const home of [young, old]) home.samples.push(await measure(home));

    const rows = Object.keys(old.samples[0] ?? {}).map((name): Figure => {
      const [few = 0, lots = 0] = [young, old].map(({ samples }) => median(samples.map((sample) => sample[name] ?? 0)));
      const decimals = lots < 100 ? 1 : 0;
      return {
        name: `  ${name}`,
        ours: formatted(lots, decimals),
        baseline: formatted(few, decimals),
        target: { text: `${(lots / few).toFixed(2)}x, within ${MOST_GROWTH}x`, met: lots / few <= MOST_GROWTH },
      };
    });
    return [{ name: 'Runs and lessons in the past', ours: formatted(many), baseline: formatted(FEW) }, ...rows];
  } finally {
    await other.close();
  }
}

async function aged(sandbox: Sandbox, runs: number): Promise<Home> {
  sandbox.env.AGENTKIT_TEMPORAL_LINGER = '0';
  const agent = new NotesAgent(sandbox);
  await seedRuns(sandbox, agent.folder, runs);
  await temporalGone(sandbox);
  return { sandbox, agent, samples: [] };
}

/** Starts the agent and its Temporal from cold, uses them, and stops them. */
async function measure({ sandbox, agent }: Home): Promise<Record<string, number>> {
  const starting = sandbox.serve(agent.folder);
  const startUp = await timed(() => starting);
  const server = await starting;

  sandbox.model.requests.length = 0;
  assert.equal((await server.post<Run>('/api/runs', { input: 'a note' })).body.status, 'done');
  const prompt = sandbox.model.requests[0]?.body ?? '';
  assert.match(prompt, /wants notes to be short/, 'The lessons did not reach the model');

  const lists: number[] = [];
  const list = async (): Promise<void> => assert.equal((await server.get<RunSummary[]>('/api/runs')).body.length, 50);
  for (let request = 0; request < REQUESTS; request++) lists.push(await timed(list));
  const parts = process.platform === 'linux' ? partsOf(sandbox) : undefined;
  const memory = parts && { 'memory, MB': megabytes([server.child.pid ?? 0, ...parts.Temporal]) };

  await server.stop();
  await temporalGone(sandbox);
  return {
    'start-up, ms': startUp,
    'GET /api/runs, ms': median(lists),
    ...memory,
    'the first prompt of a run, bytes': Buffer.byteLength(prompt),
  };
}

async function temporalGone({ temporalPid }: Sandbox): Promise<void> {
  await until(() => !temporalPid || !isAlive(temporalPid));
}
