import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../domain/run/events.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { type Figure, formatted, timed, under } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { cpuTime, partsOf, SETTLE_MS } from './process-use.ts';
import { scaled } from './scale.ts';

/** Workers renew their polls once a minute. */
const WINDOW_MS = 60_000;

/** The processor time of an agent that has one trigger of each kind, and nothing to do. Linux only. */
export async function idle(sandbox: Sandbox): Promise<Figure[]> {
  if (process.platform !== 'linux') return [];
  const agent = new NotesAgent(sandbox, { triggers: [{ every: '30d' }, { webhook: '/in' }, { watch: './inbox' }] });
  const server = await sandbox.serve(agent.folder);
  const run = async (): Promise<void> => assert.equal((await server.post<Run>('/api/runs')).body.status, 'done');
  await run();
  await sleep(Math.max(3000, scaled(SETTLE_MS)));

  const parts = Object.entries(partsOf(sandbox));
  const used = (): number[] => parts.map(([, pids]) => pids.reduce((sum, pid) => sum + cpuTime(pid).own, 0));
  const before = used();
  const ms = await timed(() => sleep(scaled(WINDOW_MS)));
  const shares = used().map((after, index) => (100 * (after - (before[index] ?? 0))) / ms);
  await run();

  const total = shares.reduce((sum, share) => sum + share);
  return [
    under('An idle agent, % of a core', total, 2, 2),
    ...parts.map(([name], index) => ({ name: `  in ${name}`, ours: formatted(shares[index] ?? 0, 2) })),
  ];
}
