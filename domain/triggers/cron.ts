// croner finds the matching times on a clock that never changes, and we place those in the time zone. Left to itself,
// it runs `30 2,3 * * *` twice at 02:30 in a doubled hour, and never runs `0,30 2 * * *` in a missing one.
import { Cron, CronPattern } from 'croner';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

/** The first slot after a time, or Infinity if there is none. */
export type NextSlot = (after: number) => number;

/**
 * A pattern for every hour follows real time, so it goes on through a doubled hour. Any other names times of day: a
 * doubled one counts the first time round, and a missing one counts at the moment when the clock jumps over it.
 */
export function cronSlots(pattern: string, timeZone?: string): NextSlot {
  const nextOnClock = clockMatches(pattern);
  const isForEveryHour = new CronPattern(pattern, undefined, { mode: '5-part' }).hour.every(Boolean);
  const offsetAt = zoneOffsets(timeZone);
  const offsetsAround = (time: number): [number, number] => [offsetAt(time - DAY_MS), offsetAt(time + DAY_MS)];

  function momentsOf(clock: number, [earlier, later]: [number, number]): number[] {
    const moments = [clock - earlier, clock - later].filter((moment) => moment + offsetAt(moment) === clock);
    if (isForEveryHour) return moments;
    if (moments.length > 0) return moments.slice(0, 1);
    let jump = clock - later;
    while (jump + offsetAt(jump) < clock) jump += MINUTE_MS;
    return [jump];
  }

  return (after) => {
    let first = Number.POSITIVE_INFINITY;
    let clock = nextOnClock(after + Math.min(...offsetsAround(after)));
    // Around a change, a later time on the clock can be an earlier moment.
    for (; Number.isFinite(clock); clock = nextOnClock(clock)) {
      const offsets = offsetsAround(clock);
      if (clock - Math.max(...offsets) >= first) break;
      first = Math.min(first, ...momentsOf(clock, offsets).filter((moment) => moment > after));
    }
    return first;
  };
}

export function everFires(pattern: string): boolean {
  return Number.isFinite(clockMatches(pattern)(Date.UTC(2000, 0)));
}

export function isTimeZone(name: string): boolean {
  try {
    zoneOffsets(name);
    return true;
  } catch {
    return false;
  }
}

function clockMatches(pattern: string): NextSlot {
  const cron = new Cron(pattern, { mode: '5-part', utcOffset: 0 });
  return (after) => cron.nextRun(new Date(after))?.getTime() ?? Number.POSITIVE_INFINITY;
}

/** How far a zone's clock is ahead of UTC at a moment. */
function zoneOffsets(timeZone: string | undefined): (moment: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (moment) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(moment)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}
