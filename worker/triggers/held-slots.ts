// Without these, a slot's run would sit in the queue through a pause and begin however late, whatever `catchUp` says.
import { setTimeout as sleep } from 'node:timers/promises';
import { ownersHoldOn } from '../../client/agent/holds.ts';
import { messageOf } from '../../domain/errors.ts';
import { endOf, hasBegun } from '../../domain/run/summary.ts';
import type { TriggerContext } from './context.ts';

const LOOK_MS = 1000;

export async function untilReleased({ agent, signal }: TriggerContext): Promise<void> {
  while (ownersHoldOn(agent)) await sleep(LOOK_MS, undefined, { signal });
}

/** Cancels the run if a pause or a daily limit keeps it from beginning until after `deadline`. Never rejects. */
export async function cancelIfHeldPast(deadline: number, id: string, context: TriggerContext): Promise<void> {
  const { agent, runs, log, signal } = context;
  try {
    for (;;) {
      const history = runs.store.find(id);
      if (!history || hasBegun(history) || endOf(history)) return;
      if (Date.now() > deadline && ownersHoldOn(agent)) return await runs.cancel(id, 'catchUp');
      await sleep(LOOK_MS, undefined, { signal });
    }
  } catch (error) {
    if (!signal.aborted) log.warn(`Run ${id} may begin later than catchUp allows: ${messageOf(error)}`, { run: id });
  }
}
