import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { Run } from '../domain/run/events.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { type Figure, formatted, median, under } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { megabytes, partsOf, SETTLE_MS } from './process-use.ts';
import { scaled } from './scale.ts';
import { CONCURRENCY } from './workload.ts';

const FLEET = 40;
const MOST_GROWTH = 1.15;

/** What one more idle agent costs a `serve` process, without its engine. Linux only. */
export async function fleet(sandbox: Sandbox): Promise<Figure[]> {
  if (process.platform !== 'linux') return [];
  const folders = Array.from({ length: FLEET }, (_, index) =>
    sandbox.writeAgent({ name: `agent-${index}`, triggers: [{ every: '30d' }] }),
  );
  const idleWith = async (count: number): Promise<number> => {
    const manager = await sandbox.manage(folders.slice(0, count));
    await until(() => manager.stderr.match(/ is running\./g)?.length === count, 300_000);
    const runOnce = async (index: number): Promise<void> =>
      assert.equal((await manager.post<Run>(`/api/agents/agent-${index}/runs`)).body.status, 'done');
    await pMap(Array(count).keys(), runOnce, { concurrency: 2 });
    await sleep(SETTLE_MS);
    const used = megabytes([manager.child.pid ?? 0]);
    await manager.stop();
    return used;
  };
  const [one, many] = [await idleWith(1), await idleWith(FLEET)];
  return [under(`Each further idle agent of ${FLEET} in one process, MB`, (many - one) / (FLEET - 1), 15, 1)];
}

/** The memory of agentkit and its Temporal, without engines and tool servers: when idle, and over many runs. Linux only. */
export async function memory(sandbox: Sandbox): Promise<Figure[]> {
  if (process.platform !== 'linux') return [];
  const agent = new NotesAgent(sandbox, { concurrency: CONCURRENCY, limits: { dailyRuns: 'off', dailyUsd: 'off' } });
  const server = await sandbox.serve(agent.folder);
  const parts = { agentkit: [server.child.pid ?? 0], Temporal: partsOf(sandbox).Temporal };
  const run = async (number: number): Promise<void> => {
    assert.equal((await server.post<Run>('/api/runs', { input: `${number}` })).body.result, `Recorded ${number}`);
    sandbox.model.requests.length = 0;
  };
  await run(0);
  await sleep(SETTLE_MS);
  const idle = megabytes(Object.values(parts).flat());

  const runs = scaled(5000);
  const sample = async (number: number): Promise<number[]> =>
    run(number).then(() => Object.values(parts).map(megabytes));
  const samples = await pMap(Array(runs).keys(), sample, { concurrency: CONCURRENCY });
  const fifth = (which: number, part: number): number =>
    median(samples.slice((runs * (which - 1)) / 5, (runs * which) / 5).map((sizes) => sizes[part] ?? 0));
  const rows = Object.keys(parts).map((name, part): Figure => {
    const [early, late] = [fifth(2, part), fifth(5, part)];
    return {
      name: `${name} in the last fifth of ${formatted(runs)} runs, beside the second, MB`,
      ours: formatted(late),
      baseline: formatted(early),
      target: { text: `within ${MOST_GROWTH}x`, met: late <= early * MOST_GROWTH },
    };
  });
  return [under('An idle agent with its Temporal, MB', idle, 400), ...rows];
}
