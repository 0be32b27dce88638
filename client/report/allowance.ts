import { BacklogFullError } from '../../domain/errors.ts';
import { REPORT_LIMITS } from '../../domain/report/check-in.ts';
import { localDay } from '../agent/usage.ts';

/** What the smallest card costs Temporal in rows and indexes, roughly. */
const LEAST_BYTES = 32 * 1024;

/** Keeps one token from filling the manager's disk. */
export class Allowance {
  private day = '';
  private readonly spent = new Map<string, number>();

  /** Throws if today's is used up. */
  spend(reporter: string, bytes: number): void {
    if (this.day !== localDay()) this.spent.clear();
    this.day = localDay();
    const spent = (this.spent.get(reporter) ?? 0) + Math.max(bytes, LEAST_BYTES);
    if (spent > REPORT_LIMITS.bytesPerDay)
      throw new BacklogFullError(`The token "${reporter}" has sent its 2 GB of cards and files for today.`);
    this.spent.set(reporter, spent);
  }
}
