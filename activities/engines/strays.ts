import { readdir, readFile } from 'node:fs/promises';

export const ENGINE_ID_VARIABLE = 'AGENTKIT_ENGINE_ID';

/**
 * Ends the commands of an engine that was killed before it could end them itself. They run in process groups of their
 * own, so they are found by the id in their environment. That takes /proc: on macOS they are left to finish.
 */
export async function endStrays(engineId: string): Promise<void> {
  const pids = (await readdir('/proc').catch(() => [])).map(Number).filter(Number.isInteger);
  for (const pid of pids) {
    try {
      const environment = await readFile(`/proc/${pid}/environ`);
      if (environment.includes(`${ENGINE_ID_VARIABLE}=${engineId}\0`)) process.kill(pid, 'SIGKILL');
    } catch {
      // Gone already, or another user's.
    }
  }
}
