import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.ts';
import type { TriggerContext } from './context.ts';

const RETRY_MS = 5000;
const REPEAT_WARNING_MS = 3_600_000;

/** Tries until `work` succeeds or the trigger is stopped, so that a full backlog or a full disk loses nothing. */
export async function persist(
  label: string,
  { log, signal }: TriggerContext,
  work: () => Promise<void>,
): Promise<void> {
  let said = { message: '', at: 0 };
  while (!signal.aborted) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted) return;
      const message = `${label} is held up, and will keep trying: ${messageOf(error)}`;
      if (message !== said.message || Date.now() - said.at > REPEAT_WARNING_MS) {
        said = { message, at: Date.now() };
        log.warn(message, { trigger: label });
      }
      await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
    }
  }
}
