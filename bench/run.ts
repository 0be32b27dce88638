import type { Sandbox } from '../harness/sandbox.ts';
import { compare, type Figure } from './figure.ts';
import { CONCURRENCY, Workload } from './workload.ts';

const SINGLE_RUNS = 15;
const BURSTS = 3;
const RUNS_A_BURST = 24;

/** A whole run through HTTP, against one `claude -p` process for each step. */
export async function run(sandbox: Sandbox): Promise<Figure[]> {
  const workload = await Workload.start(sandbox);
  const latencies = await workload.interleave(SINGLE_RUNS, (side) => workload.run(side));
  const rates = await workload.interleave(BURSTS, (side) => workload.burst(side, RUNS_A_BURST));
  const bytes = workload.verify();
  return [
    compare('Median latency of a run, ms', latencies, { better: 'lower', target: 3.5 }),
    compare(`Runs a second, ${CONCURRENCY} at a time`, rates, { better: 'higher', target: 2, decimals: 2 }),
    compare('Bytes sent to the model in a run', bytes, { better: 'lower', target: 3 }),
  ];
}
