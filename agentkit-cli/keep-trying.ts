import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

/** Tries `work`, with growing pauses, until it succeeds or `signal` aborts. */
export async function keepTrying(
  signal: AbortSignal,
  work: () => Promise<void>,
  onFailure: (error: unknown) => void,
): Promise<void> {
  for (let pause = FIRST_RETRY_MS; !signal.aborted; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
    try {
      return await work();
    } catch (error) {
      onFailure(error);
      await sleep(pause, undefined, { signal }).catch(() => {});
    }
  }
}
