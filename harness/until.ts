import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with the first truthy value that `probe` gives. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 45_000): Promise<NonNullable<T>> {
  const start = Date.now();
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() - start > timeoutMs) throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`);
    // Ever less often, since a probe can cost as much as the work that it waits for.
    await sleep(Math.min(20 + (Date.now() - start) / 8, 250));
  }
}
