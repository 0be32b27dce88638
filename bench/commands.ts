import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadAgent } from '../client/agent/load.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { agentSdk } from './agent-sdk.ts';
import { type Figure, formatted, median, timed, under } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { PAUSE_MS } from './workload.ts';

const ROUNDS = 7;

/** Commands from their start to their exit, with nothing running beforehand, not even Temporal. */
export async function commands(sandbox: Sandbox): Promise<Figure[]> {
  sandbox.env.AGENTKIT_TEMPORAL_LINGER = '0';
  const { folder, tools, allow } = new NotesAgent(sandbox);
  const prints = async (args: string[], expected: RegExp): Promise<void> =>
    assert.match((await sandbox.cli(args)).stdout, expected);
  const engineAlone = agentSdk({ agent: loadAgent(folder), mcpServers: tools, allow, env: sandbox.env });
  const turns = [
    () => prints(['--help'], /Usage/),
    () => prints(['check', folder], /billed to +the API key/),
    () => prints(['run', folder, '--once', 'a note'], /^Recorded a note/),
    async () => assert.equal(await engineAlone('a note'), 'Recorded a note'),
  ];

  const samples = turns.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, turn] of turns.entries()) {
      samples[index]?.push(await timed(turn));
      await until(() => sandbox.temporalPid === undefined);
      await sleep(PAUSE_MS);
    }
  }
  const [help = 0, check = 0, once = 0, engine = 0] = samples.map(median);
  return [
    under('agentkit --help, ms', help, 200),
    under('agentkit check, ms', check, 200),
    { name: "A cold --once, beside the engine's own time, ms", ours: formatted(once), baseline: formatted(engine) },
    under('  which it adds', once - engine, 1500),
  ];
}
