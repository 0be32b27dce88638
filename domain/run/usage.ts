import type { Usage } from './events.ts';

export const NOTHING_USED: Usage = { costUsd: null, tokens: 0 };

export function subtractUsage(total: Usage, part: Usage): Usage {
  const costUsd = total.costUsd === null ? null : Math.max(0, total.costUsd - (part.costUsd ?? 0));
  return { costUsd, tokens: Math.max(0, total.tokens - part.tokens) };
}

/** Rounded, so that a sum of fractions grows no tail of digits. */
export function sumOfCosts(costs: readonly (number | null)[]): number {
  return Number(costs.reduce<number>((sum, cost) => sum + (cost ?? 0), 0).toFixed(8));
}
