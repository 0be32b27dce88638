import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  args: string[];
  environment: string[];
}

/** The live processes whose HOME is `home`, which is all that a sandbox has started, however orphaned. Linux only. */
export function processesAt(home: string): ProcessInfo[] {
  return processesWhere((pid) => listOf(pid, 'environ').includes(`HOME=${home}`));
}

/** Those that work in or under `folder`. These include Temporal and its keeper, which have no HOME. */
export function processesIn(folder: string): ProcessInfo[] {
  const isThere = (pid: string): boolean => `${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`);
  // Not a shell in which someone is looking at the folder.
  const isOurs = (variable: string): boolean => !variable.startsWith('HOME=') || variable.includes(folder);
  return processesWhere(isThere).filter(({ environment }) => environment.every(isOurs));
}

/** False if the process has gone. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

function processesWhere(matches: (pid: string) => boolean): ProcessInfo[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      if (!matches(pid)) return [];
      return [{ pid: Number(pid), args: listOf(pid, 'cmdline'), environment: listOf(pid, 'environ') }];
    } catch {
      return [];
    }
  });
}

function listOf(pid: string, file: 'cmdline' | 'environ'): string[] {
  return readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
}
