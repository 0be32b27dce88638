import type { Sandbox } from '../harness/sandbox.ts';
import { compare, type Figure, formatted } from './figure.ts';
import { cpuTime } from './process-use.ts';
import { Workload } from './workload.ts';

const RUNS = 24;

/** Where a run's processor time goes. It is read from /proc, so other systems get no figures. */
export async function profile(sandbox: Sandbox): Promise<Figure[]> {
  if (process.platform !== 'linux') return [];
  const workload = await Workload.start(sandbox);
  const { pid } = workload.server.child;
  const meters = {
    'Claude Code': () => cpuTime(pid).children,
    Temporal: () => cpuTime(sandbox.temporalPid).own,
    'the agentkit process': () => cpuTime(pid).own,
  };

  const ours = Object.entries(meters).map(([name, read]) => ({ name, used: perRun(read) }));
  await workload.burst('ours', RUNS);
  await workload.pause();
  const parts = ours.map(({ name, used }) => ({ name, ms: used() }));

  const baseline = perRun(() => cpuTime(process.pid).children);
  await workload.burst('baseline', RUNS);
  workload.verify();

  const total = parts.reduce((sum, { ms }) => sum + ms, 0);
  return [
    compare('Processor time for a run, ms', { ours: [total], baseline: [baseline()] }, { better: 'lower' }),
    ...parts.map(({ name, ms }) => ({ name: `  in ${name}`, ours: formatted(ms) })),
  ];
}

function perRun(read: () => number): () => number {
  const before = read();
  return () => (read() - before) / RUNS;
}
