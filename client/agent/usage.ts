import { mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type DayUsage, NO_USAGE } from '../../domain/hold.ts';
import type { RunEvent } from '../../domain/run/events.ts';
import { hasBegun } from '../../domain/run/summary.ts';
import { sumOfCosts } from '../../domain/run/usage.ts';
import { appendLine, readLines } from '../os/json-lines.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** A line that counts a run names it. */
type UsageLine = Partial<DayUsage> & { run?: string };

/** Each day's total as far as its file has been read, so that a busy day costs no more to ask about. */
const totals = new Map<string, { total: DayUsage; counted: Set<string>; bornAt: number; next: number }>();

/** The local date, such as 2027-01-31. Daily limits start over at the owner's midnight. */
export function localDay(time: Date = new Date()): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function usageOn(stateFolder: string, day: string): DayUsage {
  const path = pathOf(stateFolder, day);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return NO_USAGE;
  const kept = totals.get(path);
  const isSameFile = kept?.bornAt === stats.birthtimeMs && kept.next <= stats.size;
  const known = isSameFile ? kept : { total: NO_USAGE, counted: new Set<string>(), next: 0 };
  const isToday = day === localDay();
  if (!isToday) known.counted.clear();
  if (known.next === stats.size) return known.total;
  const { records, next } = readLines<UsageLine>(path, known.next);
  for (const { run } of records) if (run && isToday) known.counted.add(run);
  const total = records.reduce(sum, known.total);
  totals.set(path, { total, counted: known.counted, bornAt: stats.birthtimeMs, next });
  return total;
}

/** Whether a run has had its share of `dailyRuns`. A crash can come between its count and its first step. */
export function isCounted(stateFolder: string, run: string, events: readonly RunEvent[]): boolean {
  if (hasBegun(events)) return true;
  const day = localDay();
  return usageOn(stateFolder, day).runs > 0 && totals.get(pathOf(stateFolder, day))?.counted.has(run) === true;
}

/** The last days up to today, oldest first. */
export function recentUsage(stateFolder: string, days = 30): (DayUsage & { day: string })[] {
  return recentDays(days).map((day) => ({ day, ...usageOn(stateFolder, day) }));
}

export function recentDays(days = 30): string[] {
  const today = Date.parse(localDay());
  return Array.from({ length: days }, (_, index) =>
    new Date(today - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  );
}

/** Appends, because replacing a file waits for the disk, and this happens at every step. */
export function addUsage(stateFolder: string, used: UsageLine): void {
  const path = pathOf(stateFolder, localDay());
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  void appendLine(path, used, { durable: false });
}

function sum(before: DayUsage, { runs = 0, failures = 0, tokens = 0, costUsd = null }: Partial<DayUsage>): DayUsage {
  return {
    runs: before.runs + runs,
    failures: before.failures + failures,
    tokens: before.tokens + tokens,
    costUsd: costUsd === null ? before.costUsd : sumOfCosts([before.costUsd, costUsd]),
  };
}

function pathOf(stateFolder: string, day: string): string {
  return join(stateFolder, 'usage', `${day}.jsonl`);
}
