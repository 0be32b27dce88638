import { BacklogFullError } from '../../domain/errors.ts';
import { REPORT_LIMITS } from '../../domain/report/check-in.ts';
import { localDay } from '../agent/usage.ts';

/** What the smallest card costs Temporal in rows and indexes, roughly. */
const LEAST_BYTES = 32 * 1024;

/** Keeps one token from filling the manager's disk or taking all its time. Each method throws once a limit is reached. */
export class Allowance {
  private readonly bytes = new Meter(REPORT_LIMITS.bytesPerDay);
  private readonly agentCheckIns = new Meter(REPORT_LIMITS.agentCheckInsPerMinute);
  private readonly tokenCheckIns = new Meter(REPORT_LIMITS.tokenCheckInsPerMinute);

  spend(reporter: string, bytes: number): void {
    if (!this.bytes.add(localDay(), reporter, Math.max(bytes, LEAST_BYTES)))
      throw new BacklogFullError(`The token "${reporter}" has sent its 2 GB of cards and files for today.`);
  }

  countCheckIn(reporter: string, key: string, now = Date.now()): void {
    const minute = Math.floor(now / 60_000);
    const agent = `${reporter} ${key}`;
    // An agent that is refused costs its token nothing, so it cannot silence the token's others.
    if (this.agentCheckIns.hasRoom(minute, agent, 1) && this.tokenCheckIns.add(minute, reporter, 1)) {
      this.agentCheckIns.add(minute, agent, 1);
      return;
    }
    throw new BacklogFullError(
      `Too many check-ins: in a minute an agent may make ${REPORT_LIMITS.agentCheckInsPerMinute}, and a token ${REPORT_LIMITS.tokenCheckInsPerMinute}. Try again in a minute.`,
    );
  }
}

/** What each sender has used in the present period. */
class Meter {
  private period: string | number = '';
  private readonly used = new Map<string, number>();
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  hasRoom(period: string | number, sender: string, amount: number): boolean {
    if (period !== this.period) this.used.clear();
    this.period = period;
    return (this.used.get(sender) ?? 0) + amount <= this.limit;
  }

  /** Adds nothing, and gives false, if there is no room. */
  add(period: string | number, sender: string, amount: number): boolean {
    if (!this.hasRoom(period, sender, amount)) return false;
    this.used.set(sender, (this.used.get(sender) ?? 0) + amount);
    return true;
  }
}
