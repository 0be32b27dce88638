import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked, type Lock, waitForLock } from '../os/lock.ts';
import type { Agent } from './load.ts';

/** Tells other processes that the port is this agent's, until it is released or its process ends. */
export function markPort(agent: Agent, port: number): Promise<Lock> {
  return waitForLock(pathOf(agent, port), { shared: true });
}

export function holdsPort(agent: Agent, port: number): boolean {
  return existsSync(pathOf(agent, port)) && isLocked(pathOf(agent, port));
}

function pathOf({ stateFolder }: Agent, port: number): string {
  return join(stateFolder, 'ports', String(port));
}
