import type { ReactNode } from 'react';
import { createStore } from '../data/store.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const FULL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

const ticks = createStore(0);
setInterval(() => ticks.set(ticks.get() + 1), 10_000);

/** The time now. The component is drawn again every ten seconds. */
export function useNow(): number {
  ticks.useValue();
  return Date.now();
}

/** "5m ago" or "in 2h", with the full time as its tooltip. `bare` gives only "5m". */
export function RelativeTime({ at, bare }: { at: string; bare?: boolean }): ReactNode {
  const ms = Date.parse(at) - useNow();
  const span = roughly(Math.abs(ms));
  const worded = ms > 0 ? `in ${span}` : `${span} ago`;
  return (
    <time dateTime={at} title={fullTime(at)}>
      {Math.abs(ms) < MINUTE ? (bare || ms > 0 ? 'now' : 'just now') : bare ? span : worded}
    </time>
  );
}

export function fullTime(at: string): string {
  return FULL.format(new Date(at));
}

/** A length of time in its largest unit. */
export function roughly(ms: number): string {
  if (ms < MINUTE) return '<1m';
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m`;
  return ms < 2 * DAY ? `${Math.floor(ms / HOUR)}h` : `${Math.floor(ms / DAY)}d`;
}
