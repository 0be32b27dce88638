import { setTimeout as sleep } from 'node:timers/promises';
import { runResult } from '../../client/runs/follow.ts';
import { endOf } from '../../domain/run/summary.ts';
import { inputOf } from '../../domain/triggers/firing.ts';
import { describeSkipped, dueSlot, lateNote, slotsOf } from '../../domain/triggers/slots.ts';
import type { Schedule } from '../../domain/triggers/types.ts';
import type { TriggerContext } from './context.ts';
import { cancelIfHeldPast, untilReleased } from './held-slots.ts';
import { scheduleState } from './schedule-state.ts';

/** Timers stand still while the machine sleeps and know nothing of a clock that is set, so no wait is longer. */
const LOOK_AT_CLOCK_MS = 1000;
const SKIPS_KEPT = 20;

/** Starts a run for each slot until the signal aborts. The state is saved after the run, whose key covers the gap. */
export async function keepSchedule(schedule: Schedule, context: TriggerContext): Promise<void> {
  const { runs, log, identity, file, signal } = context;
  const { label, timezone, catchUp } = schedule;
  const saved = file.read(scheduleState);
  const state = saved ?? { since: iso(Date.now()), last: iso(Date.now()), skipped: [] };
  if (!saved) file.write(state);
  const next = slotsOf(schedule, Date.parse(state.since));
  const guard = (slot: number): void => {
    if (catchUp !== undefined && state.run) void cancelIfHeldPast(slot + catchUp, state.run, context);
  };
  guard(Date.parse(state.last));

  for (;;) {
    // After a clock was set back, slots come round again. Their keys keep those that ran from running twice.
    const last = Math.min(Date.parse(state.last), Date.now());
    await reach(next(last), last, signal);
    const waited = Date.now() >= next(last) && (await outwait(state.run, label, context));
    if (catchUp !== undefined) await untilReleased(context);
    const now = Date.now();
    const due = dueSlot(next, { last, now, catchUp });
    if (!due) continue;

    if (due.runs) {
      const input = inputOf(schedule, lateNote(due, now, timezone));
      const key = `${identity} ${iso(due.slot)}`;
      const { id, repeated } = await runs.start({ input, source: label, conversation: null }, { key });
      if (!repeated) log.info(`${label} started run ${id}.`, { trigger: label, run: id });
      state.run = id;
      guard(due.slot);
    }
    if (due.skipped) {
      const cause = waited ? `run ${waited} had not ended` : 'the agent was stopped, asleep or held up';
      const reason = due.runs ? cause : `${cause}, and it is now later than catchUp allows`;
      const record = { from: iso(due.skipped.from), to: iso(due.skipped.to), count: due.skipped.count, reason };
      state.skipped = [...state.skipped, record].slice(-SKIPS_KEPT);
      log.warn(`${label} skipped ${describeSkipped(due.skipped, timezone)}: ${reason}.`, { trigger: label, ...record });
    }
    state.last = iso(due.slot);
    file.write(state);
  }
}

/** Waits until the clock shows `slot`, or has been set back to before `last`. */
async function reach(slot: number, last: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  for (let now = Date.now(); now < slot && now >= last; now = Date.now()) {
    await sleep(Math.min(slot - now, LOOK_AT_CLOCK_MS), undefined, { signal });
  }
}

/** Waits for the schedule's previous run, and gives its id if it was still open. */
async function outwait(id: string | undefined, label: string, context: TriggerContext): Promise<string | undefined> {
  const { runs, log, signal } = context;
  const history = id === undefined ? undefined : runs.store.find(id);
  if (id === undefined || !history || endOf(history)) return undefined;
  log.info(`${label} is due, and waits for its run ${id} to end.`, { trigger: label, run: id });
  await runResult(runs.store, id, { signal });
  return id;
}

function iso(time: number): string {
  return new Date(time).toISOString();
}
