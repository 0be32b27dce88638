import type { Presence } from '../../domain/agent/presence.ts';
import { type DayUsage, NO_USAGE } from '../../domain/hold.ts';
import { dollars } from '../../domain/text.ts';

export function totalOf(days: DayUsage[]): DayUsage {
  return days.reduce(
    (sum, day) => ({
      runs: sum.runs + day.runs,
      failures: sum.failures + day.failures,
      tokens: sum.tokens + day.tokens,
      costUsd: day.costUsd === null ? sum.costUsd : (sum.costUsd ?? 0) + day.costUsd,
    }),
    NO_USAGE,
  );
}

/** The usage of several agents, added up by day. */
export function byDay(agents: Pick<Presence, 'days'>[]): Presence['days'] {
  const all = agents.flatMap(({ days }) => days);
  const names = [...new Set(all.map(({ day }) => day))].sort();
  return names.map((day) => ({ ...totalOf(all.filter((used) => used.day === day)), day }));
}

/** Work that no engine put a price on is not free. */
export function spendOf(days: DayUsage[]): string {
  const { costUsd } = totalOf(days);
  const unpriced = days.some((day) => day.costUsd === null && day.runs > 0);
  if (costUsd === null) return unpriced ? 'Unknown' : dollars(0);
  const amount = dollars(costUsd < 0.01 ? costUsd : Number(costUsd.toFixed(2)));
  return unpriced ? `${amount} + unknown` : amount;
}

export function today({ days }: Pick<Presence, 'days'>): DayUsage[] {
  // Swedish is the locale that writes 2027-01-02. An agent further east may be a day ahead.
  const day = new Date().toLocaleDateString('sv');
  return days.slice(-1).filter((used) => used.day >= day);
}
