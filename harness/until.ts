import { setTimeout as sleep } from 'node:timers/promises';

/** Under a minute, after which agentkit's own sweeps would mend what a test is there to catch. */
export let patienceMs = 55_000;

/** For a test file whose programs take seconds to start. Beside three other files, that can be five times as long. */
export function waitLonger(): void {
  patienceMs = 150_000;
}

/** Resolves with the first truthy value that `probe` gives. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = patienceMs): Promise<NonNullable<T>> {
  const start = Date.now();
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() - start > timeoutMs) throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`);
    // Ever less often, since a probe can cost as much as the work that it waits for.
    await sleep(Math.min(20 + (Date.now() - start) / 8, 250));
  }
}
