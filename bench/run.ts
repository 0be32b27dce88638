import type { Sandbox } from '../harness/sandbox.ts';
import { agentSdk } from './agent-sdk.ts';
import { compare, type Figure } from './figure.ts';
import { CONCURRENCY, type Samples, Workload } from './workload.ts';

const SINGLE_RUNS = 21;
const BURSTS = 3;
const RUNS_A_BURST = 24;

/** A whole run through HTTP, against one `claude -p` process for each step, and against the Claude Agent SDK. */
export async function run(sandbox: Sandbox): Promise<Figure[]> {
  const workload = await Workload.start(sandbox, { sdk: agentSdk });
  const latencies = await workload.interleave(SINGLE_RUNS, (side) => workload.run(side));
  const rates = await workload.interleave(BURSTS, (side) => workload.burst(side, RUNS_A_BURST));
  const bytes = workload.verify();
  const againstSdk = ({ ours, sdk }: Samples): Samples => ({ ours, sdk, baseline: sdk });
  const SDK = "  against the Agent SDK's streaming query";
  return [
    compare('Median latency of a run, ms', latencies, { better: 'lower', target: 4 }),
    compare(SDK, againstSdk(latencies), { better: 'lower', target: 1 }),
    compare(`Runs a second, ${CONCURRENCY} at a time`, rates, { better: 'higher', target: 2, decimals: 2 }),
    compare(SDK, againstSdk(rates), { better: 'higher', decimals: 2 }),
    compare('Bytes sent to the model in a run', bytes, { better: 'lower', target: 3 }),
  ];
}
