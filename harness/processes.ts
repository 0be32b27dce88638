import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  args: string[];
  environment: string[];
}

/** The live processes whose HOME is `home`, which is all that a sandbox has started, however orphaned. Linux only. */
export function processesAt(home: string): ProcessInfo[] {
  return readdirSync('/proc').flatMap((name) => {
    try {
      const environment = readFileSync(`/proc/${name}/environ`, 'utf8').split('\0');
      if (!environment.includes(`HOME=${home}`)) return [];
      return [{ pid: Number(name), args: readFileSync(`/proc/${name}/cmdline`, 'utf8').split('\0'), environment }];
    } catch {
      return [];
    }
  });
}
