import { setTimeout as sleep } from 'node:timers/promises';

/** Only there to end a wait that hangs. Beside three other test files, two cores can be five times as slow. */
export const PATIENCE_MS = 150_000;

/** Resolves with the first truthy value that `probe` gives. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = PATIENCE_MS): Promise<NonNullable<T>> {
  const start = Date.now();
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() - start > timeoutMs) throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`);
    // Ever less often, since a probe can cost as much as the work that it waits for.
    await sleep(Math.min(20 + (Date.now() - start) / 8, 250));
  }
}
