import * as z from 'zod';
import type { Agent } from '../../client/agent/load.ts';
import { withIdentities } from '../../domain/triggers/firing.ts';
import { slotsOf, slotTime } from '../../domain/triggers/slots.ts';
import type { Schedule } from '../../domain/triggers/types.ts';
import { StateFile } from './state.ts';

export const scheduleState = z.object({
  /** When the trigger was first started. */
  since: z.iso.datetime(),
  /** Every slot up to here has run or was skipped. */
  last: z.iso.datetime(),
  /** The latest run. */
  run: z.string().optional(),
  skipped: z.array(z.object({ from: z.string(), to: z.string(), count: z.number(), reason: z.string() })).default([]),
});

export function upcomingTimes(agent: Agent): { label: string; times: string[] }[] {
  return upcomingSlots(agent).map(({ trigger, slots }) => ({
    label: trigger.label,
    times: slots.map((slot) => slotTime(slot, trigger.timezone)),
  }));
}

/** The next three times of each schedule. An interval that has never been started counts from now. */
export function upcomingSlots(agent: Agent): { trigger: Schedule; slots: number[] }[] {
  const now = Date.now();
  return withIdentities(agent.spec.triggers).flatMap(({ trigger, identity }) => {
    if (trigger.kind === 'watch') return [];
    const since = new StateFile(agent, identity).read(scheduleState)?.since;
    const next = slotsOf(trigger, since ? Date.parse(since) : now);
    const first = next(now);
    return [{ trigger, slots: [first, next(first), next(next(first))] }];
  });
}
