// What processes use, from /proc. Linux only.
import { readFileSync } from 'node:fs';
import { PINNED_CLAUDE } from '../harness/environment.ts';
import { processesAt } from '../harness/processes.ts';
import type { Sandbox } from '../harness/sandbox.ts';

/** V8 gives back the memory of a start 30 to 45 s after it, and a process is idle only then. */
export const SETTLE_MS = 60_000;

const MS_A_TICK = 10;

/** The processor time that a process has used, and that of its children which have ended, in ms. */
export function cpuTime(pid: number | undefined): { own: number; children: number } {
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = statOf(pid).slice(11, 15);
  return { own: (user + system) * MS_A_TICK, children: (childUser + childSystem) * MS_A_TICK };
}

/** Resident memory. Pages that several of them share count once for each. */
export function megabytes(pids: number[]): number {
  const kibibytes = (pid: number): number =>
    Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return (pids.reduce((sum, pid) => sum + kibibytes(pid), 0) * 1024) / 1e6;
}

/** Every process of a sandbox, by part. `agentkit` includes its tool servers, and `Temporal` its keeper. */
export function partsOf(sandbox: Sandbox): Record<'agentkit' | 'Temporal' | 'Claude Code', number[]> {
  const all = processesAt(sandbox.env.HOME ?? '');
  const engines = all.filter(({ args }) => args[0] === PINNED_CLAUDE).map(({ pid }) => pid);
  const server = sandbox.temporalPid ?? 0;
  const [, keeper = 0] = statOf(server);
  return {
    agentkit: all.map(({ pid }) => pid).filter((pid) => !engines.includes(pid)),
    Temporal: [server, keeper],
    'Claude Code': engines,
  };
}

/** The fields after the name, which is in brackets and may hold spaces: state, parent, …, utime, stime, cutime, cstime. */
function statOf(pid: number | undefined): number[] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}
