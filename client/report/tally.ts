import { NO_USAGE } from '../../domain/hold.ts';
import type { ReportedRun } from '../../domain/report/check-in.ts';
import type { ReportRecord } from '../../domain/report/record.ts';
import { sumOfCosts } from '../../domain/run/usage.ts';
import { localDay, recentDays } from '../agent/usage.ts';
import { digest } from '../digest.ts';

const RUNS_SHOWN = 10;
/** An agent repeats only the runs of a check-in whose reply it missed, which are 50 at most. */
const RUNS_REMEMBERED = 500;

type Tally = Pick<ReportRecord, 'runs' | 'counted' | 'totals' | 'days'>;

export const NO_RUNS: Tally = { runs: [], counted: [], totals: { runs: 0, failed: 0, costUsd: 0 }, days: [] };

/** Adds the runs that have not been counted yet. */
export function tally(before: Tally & Pick<ReportRecord, 'countedUntil'>, reported: ReportedRun[]): Tally {
  const counted = new Set(before.counted);
  const totals = { ...before.totals };
  const runs = [...before.runs];
  const days = lastDays(before.days);
  for (const run of reported) {
    const mark = digest(run.id).slice(0, 12);
    if (counted.has(mark) || run.at <= (before.countedUntil ?? '')) continue;
    counted.add(mark);
    runs.push(run);
    const failures = Number(run.status === 'failed' || run.status === 'partial');
    totals.runs++;
    totals.failed += failures;
    totals.costUsd = sumOfCosts([totals.costUsd, run.costUsd]);
    const used = days.find(({ day }) => day === localDay(new Date(run.at)));
    if (!used) continue;
    used.runs++;
    used.failures += failures;
    if (run.costUsd !== null) used.costUsd = sumOfCosts([used.costUsd, run.costUsd]);
  }
  runs.sort((a, b) => b.at.localeCompare(a.at));
  return { runs: runs.slice(0, RUNS_SHOWN), counted: [...counted].slice(-RUNS_REMEMBERED), totals, days };
}

/** When the latest counted run ended, but never after the agent's `now`: its clock may have been wrong then. */
export function lastEnd({ runs: [latest] }: Tally, now: string): string | undefined {
  return latest && (latest.at < now ? latest.at : now);
}

/** The days up to the manager's today, whenever the agent last checked in. */
export function lastDays(days: Tally['days']): Tally['days'] {
  return recentDays().map((day) => ({ ...NO_USAGE, ...days.find((used) => used.day === day), day }));
}
