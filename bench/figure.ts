import type { Sandbox } from '../harness/sandbox.ts';

/** Measures one subject, in a sandbox of its own. Throws if the work that it timed was not really done. */
export type Section = (sandbox: Sandbox) => Promise<Figure[]>;

/** A row of the table. */
export interface Figure {
  name: string;
  ours: string;
  baseline?: string;
  gain?: string;
  target?: { text: string; met: boolean };
}

export type Pair<T> = Record<'ours' | 'baseline', T>;

interface Comparison {
  better: 'lower' | 'higher';
  /** How many times better ours must be. */
  target?: number;
  decimals?: number;
}

/** Compares the medians of two sides' samples. */
export function compare(name: string, samples: Pair<number[]>, { better, target, decimals }: Comparison): Figure {
  const [ours, baseline] = [median(samples.ours), median(samples.baseline)];
  const gain = better === 'lower' ? baseline / ours : ours / baseline;
  return {
    name,
    ours: formatted(ours, decimals),
    baseline: formatted(baseline, decimals),
    gain: `${gain.toFixed(2)}x`,
    target: target === undefined ? undefined : { text: `${target}x`, met: gain >= target },
  };
}

/** A figure that must stay below a limit. */
export function under(name: string, value: number, limit: number, decimals = 0): Figure {
  return { name, ours: formatted(value, decimals), target: { text: `under ${limit}`, met: value < limit } };
}

/** The milliseconds that the work takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(samples: number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function formatted(value: number, decimals = 0): string {
  return value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}
