import { scalar } from './agent/fields.ts';

const DAY_MS = 86_400_000;
const UNIT_MS = [DAY_MS, 3_600_000, 60_000, 1000];
const LONGEST_MS = 100_000 * DAY_MS;
// Lower case only, since `1M` could be a month.
const DURATION = new RegExp(
  `^${[...'dhms'].map((unit) => `(?:(\\d+(?:\\.\\d+)?|\\.\\d+)\\s*${unit}\\s*)?`).join('')}$`,
);

/** Milliseconds in `30m`, `30 m`, `1h30m` or `1.5h`; undefined for anything that is not a duration. */
export function parseDuration(text: string): number | undefined {
  const match = DURATION.exec(text.trim());
  if (!match?.[0]) return undefined;
  const ms = UNIT_MS.reduce((sum, unit, index) => sum + Number(match[index + 1] ?? 0) * unit, 0);
  return ms <= LONGEST_MS ? Math.round(ms) : undefined;
}

/** A duration above zero, as milliseconds. */
export const duration = scalar(
  (text) => parseDuration(text) || undefined,
  'Write a duration above zero in s, m, h or d, such as 30m, 1h30m or 1.5h.',
  DAY_MS,
);
