import prettyMs from 'pretty-ms';
import { plural } from '../text.ts';
import { cronSlots, type NextSlot } from './cron.ts';
import type { Schedule } from './types.ts';

/** A slot that starts within this time is not late. */
export const ON_TIME_MS = 60_000;
const MOST_COUNTED = 1000;

export interface Skipped {
  from: number;
  to: number;
  /** Counted up to 1,000. */
  count: number;
}

export interface Due {
  /** The latest slot that has come. */
  slot: number;
  /** False if it is later than `catchUp` allows. */
  runs: boolean;
  skipped?: Skipped;
}

/** `since` is when the trigger was first started, from which an interval counts. */
export function slotsOf(schedule: Schedule, since: number): NextSlot {
  if (schedule.kind === 'cron') return cronSlots(schedule.pattern, schedule.timezone);
  // The start itself is no slot, even for a clock that is set back to before it.
  return (after) => since + (Math.floor((after - since) / schedule.ms) + 1 || 1) * schedule.ms;
}

/** What to do about the slots after `last`, up to and including `now`. */
export function dueSlot(
  next: NextSlot,
  { last, now, catchUp = Number.POSITIVE_INFINITY }: { last: number; now: number; catchUp?: number },
): Due | undefined {
  const from = next(last);
  if (from > now) return undefined;
  const slot = latestSlot(next, from, now);
  const runs = now - slot <= catchUp;
  if (runs && slot === from) return { slot, runs };

  const to = runs ? latestSlot(next, from, slot - 1) : slot;
  let count = 1;
  for (let at = from; at < to && count < MOST_COUNTED; at = next(at)) count++;
  return { slot, runs, skipped: { from, to, count } };
}

/** What the model is told about a slot that does not start on time. */
export function lateNote({ slot, skipped }: Due, now: number, timeZone?: string): string | undefined {
  if (!skipped && now - slot <= ON_TIME_MS) return undefined;
  const ago = prettyMs(now - slot, { verbose: true, unitCount: 2, secondsDecimalDigits: 0 });
  const note = `This run is late: it was due at ${slotTime(slot, timeZone)}, ${ago} ago.`;
  return skipped ? `${note} Skipped before it: ${describeSkipped(skipped, timeZone)}.` : note;
}

export function describeSkipped({ from, to, count }: Skipped, timeZone?: string): string {
  if (count === 1) return `the slot at ${slotTime(from, timeZone)}`;
  const slots = `${count === MOST_COUNTED ? 'at least ' : ''}${plural(count, 'slot')}`;
  return `${slots} from ${slotTime(from, timeZone)} to ${slotTime(to, timeZone)}`;
}

/** Such as 2027-01-02 09:30 CET. Seconds are shown where there are any. */
export function slotTime(slot: number, timeZone?: string): string {
  return new Date(slot)
    .toLocaleString('sv', { timeZone, dateStyle: 'short', timeStyle: 'long' })
    .replace(/(\d\d:\d\d):00/, '$1')
    .replace('−', '-');
}

/** By halving, so that years of downtime cost no more than a day's. `first` is a slot at or before `end`. */
function latestSlot(next: NextSlot, first: number, end: number): number {
  let slot = first;
  for (let limit = end; next(slot) <= end;) {
    const middle = Math.floor((slot + limit) / 2);
    const found = next(middle);
    if (found <= end) slot = found;
    else limit = middle;
  }
  return slot;
}
