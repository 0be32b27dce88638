import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves with the first truthy value that `probe` gives. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 45_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Still not true after ${timeoutMs} ms: ${probe}`);
    await sleep(20);
  }
}
