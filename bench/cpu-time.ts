import { readFileSync } from 'node:fs';

const MS_A_TICK = 10;

/** The processor time that a process has used, and that of its children which have ended, in ms. Linux only. */
export function cpuTime(pid: number | undefined): { own: number; children: number } {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The name, in brackets, may hold spaces. utime, stime, cutime and cstime are the 12th to 15th fields after it.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [user = 0, system = 0, childUser = 0, childSystem = 0] = fields.slice(11, 15).map(Number);
  return { own: (user + system) * MS_A_TICK, children: (childUser + childSystem) * MS_A_TICK };
}
