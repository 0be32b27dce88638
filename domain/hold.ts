import type { AgentSpec } from './agent/spec.ts';
import { dollars, plural } from './text.ts';

export const OUTAGE_KINDS = ['overloaded', 'hung', 'tool-server', 'usage-limit', 'sign-in', 'credit'] as const;

/** The model or a tool server cannot be used for now, through no fault of any one run. */
export interface Outage {
  kind: (typeof OUTAGE_KINDS)[number];
  /** What happened and, if a person can mend it, how. */
  message: string;
  since: string;
  /** Not worth trying before this. */
  retryAt: string;
}

/** Why an agent takes no step for now. Its inputs queue up meanwhile. */
export type Hold =
  | { kind: 'paused'; message: string; since: string }
  | { kind: 'limit'; message: string; key: 'dailyUsd' | 'dailyTokens' | 'dailyRuns'; day: string }
  | Outage;

export interface DayUsage {
  runs: number;
  /** Runs that ended as failed or partial. */
  failures: number;
  tokens: number;
  /** Null while no engine has reported a cost. */
  costUsd: number | null;
}

export const NO_USAGE: DayUsage = { runs: 0, failures: 0, tokens: 0, costUsd: null };

export function limitReached(used: DayUsage, { limits }: AgentSpec, day: string): Hold | undefined {
  const reached = (key: 'dailyUsd' | 'dailyTokens' | 'dailyRuns', what: string): Hold => ({
    kind: 'limit',
    key,
    day,
    message: `The agent has ${what} today, which reaches its limit. It goes on at midnight, or as soon as you raise limits.${key} in agent.yaml.`,
  });
  if (used.costUsd !== null && used.costUsd >= limits.dailyUsd)
    return reached('dailyUsd', `spent ${dollars(used.costUsd)}`);
  if (used.tokens >= limits.dailyTokens) return reached('dailyTokens', `used ${plural(used.tokens, 'token')}`);
  return used.runs >= limits.dailyRuns ? reached('dailyRuns', `begun ${plural(used.runs, 'run')}`) : undefined;
}

/** The limit on runs lets those that have begun finish. */
export function stopsRun(hold: Hold | undefined, { begun }: { begun: boolean }): boolean {
  return hold !== undefined && !(begun && hold.kind === 'limit' && hold.key === 'dailyRuns');
}

export function isOutage<Thing extends { kind: string }>(thing: Thing): thing is Thing & { kind: Outage['kind'] } {
  return OUTAGE_KINDS.some((kind) => kind === thing.kind);
}

/** Whether it tends to pass by itself within minutes. */
export function isBrief({ kind }: { kind: string }): boolean {
  return kind === 'overloaded' || kind === 'hung' || kind === 'tool-server';
}
