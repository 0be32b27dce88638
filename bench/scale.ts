const SCALE = Number(process.env.BENCH_SCALE || 1);
if (!(SCALE > 0)) throw new Error('BENCH_SCALE must be a number above zero, such as 0.1.');

/** A size or a duration, times BENCH_SCALE. Only figures taken at the full size count. */
export function scaled(size: number): number {
  return Math.ceil(size * SCALE);
}
