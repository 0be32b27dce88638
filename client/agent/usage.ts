import { join } from 'node:path';
import { type DayUsage, NO_USAGE } from '../../domain/hold.ts';
import { readJson, writeJson } from '../os/json-file.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** The local date, such as 2027-01-31. Daily limits start over at the owner's midnight. */
export function localDay(time: Date = new Date()): string {
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function usageOn(stateFolder: string, day: string): DayUsage {
  return readJson<DayUsage>(pathOf(stateFolder, day)) ?? NO_USAGE;
}

/** The last days up to today, oldest first. */
export function recentUsage(stateFolder: string, days = 30): (DayUsage & { day: string })[] {
  const today = Date.parse(localDay());
  return Array.from({ length: days }, (_, index) => {
    const day = new Date(today - (days - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    return { day, ...usageOn(stateFolder, day) };
  });
}

/** Only the holder of the folder's lock may call this. */
export function addUsage(
  stateFolder: string,
  { runs = 0, failures = 0, tokens = 0, costUsd = null }: Partial<DayUsage>,
): void {
  const day = localDay();
  const before = usageOn(stateFolder, day);
  const after: DayUsage = {
    runs: before.runs + runs,
    failures: before.failures + failures,
    tokens: before.tokens + tokens,
    costUsd: costUsd === null ? before.costUsd : Number(((before.costUsd ?? 0) + costUsd).toFixed(8)),
  };
  writeJson(pathOf(stateFolder, day), after, { durable: false });
}

function pathOf(stateFolder: string, day: string): string {
  return join(stateFolder, 'usage', `${day}.json`);
}
