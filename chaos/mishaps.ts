import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { PINNED_CODEX, PINNED_OPENCODE } from '../harness/engines.ts';
import { PINNED_CLAUDE } from '../harness/environment.ts';
import { type ProcessInfo, signal } from '../harness/processes.ts';
import { until } from '../harness/until.ts';
import { COUNTING_SERVER } from './effects.ts';
import type { Cue, Mishap, Victim } from './plan.ts';
import type { Stage } from './stage.ts';

const LOOK_EVERY_MS = 100;
const CUE_PATIENCE_MS: Record<Cue, number> = { call: 6000, effect: 6000, step: 1500, input: 1500, answer: 1500 };

/** A kill counts only once it has hit a live process. */
export async function inflict(stage: Stage, mishap: Mishap): Promise<void> {
  await once(stage.cues, mishap.cue, { signal: AbortSignal.timeout(CUE_PATIENCE_MS[mishap.cue]) }).catch(() => {});
  await sleep(mishap.delayMs);
  if ('freezeMs' in mishap) return freeze(stage, mishap.freezeMs);

  const { victim, choice } = mishap;
  const pids = await until(() => {
    const found = processesOf(stage, victim);
    // Half of the time all of its kind go, since one alone is often idle.
    const chosen = choice < 0.5 ? found : [found[Math.floor((choice * 2 - 1) * found.length)]];
    const hit = chosen.flatMap((target) => (target && signal(target.pid, 'SIGKILL') ? target.pid : []));
    return hit.length > 0 ? hit : sleep(LOOK_EVERY_MS, undefined);
  });
  stage.log(`killed the ${victim}: ${pids.join(', ')}`);
  stage.count(`kills of the ${victim}`);
}

export function processesOf(stage: Stage, victim: Victim): ProcessInfo[] {
  const recognises: Record<Victim, (args: string[]) => boolean> = {
    worker: (args) => args[2] === 'run',
    manager: (args) => args[2] === 'serve',
    // Its loader may come first.
    Temporal: (args) => args.slice(0, 2).some((word) => word === stage.sandbox.env.AGENTKIT_TEMPORAL_BIN),
    keeper: (args) => args[1]?.endsWith('temporal-keeper.js') === true,
    engine: ([program = '']) => [PINNED_CLAUDE, PINNED_CODEX, PINNED_OPENCODE].includes(program),
    'tool server': (args) => args[1] === COUNTING_SERVER,
  };
  return stage.processes().filter(({ args }) => recognises[victim](args));
}

/** Stops every process together while the clock goes on, as a laptop's sleep does. */
async function freeze(stage: Stage, ms: number): Promise<void> {
  const frozen = new Set<number>();
  // Again and again, since one may start another before it is stopped.
  for (let before = -1; frozen.size > before;) {
    before = frozen.size;
    for (const { pid } of stage.processes()) if (signal(pid, 'SIGSTOP')) frozen.add(pid);
  }
  stage.log(`froze ${frozen.size} processes for ${Math.round(ms)} ms`);
  await sleep(ms);
  for (const { pid } of stage.processes()) signal(pid, 'SIGCONT');
  stage.count('freezes');
}
