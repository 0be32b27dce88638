import { statfs } from 'node:fs/promises';
import { probeModel, probeTools } from '../activities/probes.ts';
import type { Workbench } from '../activities/workbench.ts';
import { holdOn, outageOf, setOutage } from '../client/agent/holds.ts';
import type { Alert, Alerts } from '../client/cards/alerts.ts';
import { messageOf } from '../domain/errors.ts';
import { type Hold, isBrief, isOutage, type Outage } from '../domain/hold.ts';
import { clip } from '../domain/text.ts';
import type { LiveAgent } from './live-agent.ts';
import type { Log } from './log.ts';

const TICK_MS = 1000;
const BRIEF_FOR_MS = 5 * 60 * 1000;
const LONGEST_BACK_OFF_MS = 5 * 60 * 1000;
const TRY_AGAIN = 'try_again';

const TITLES: Record<Outage['kind'], string> = {
  overloaded: 'The model is not answering',
  hung: 'The model is not answering',
  'tool-server': 'A tool server is not answering',
  'usage-limit': 'Waiting for the usage limit to reset',
  'sign-in': 'The engine needs signing in',
  credit: 'The account is out of credit',
};

export interface StewardOptions {
  live: LiveAgent;
  alerts: Alerts;
  bench(): Workbench;
  log: Log;
}

/** Looks after an agent between its runs: takes up saved edits, says why it stands still, and finds out when it can go on. */
export class Steward {
  private readonly stopping = new AbortController();
  private readonly timer = setInterval(() => this.tick(), TICK_MS);
  private readonly busy = new Map<string, Promise<void>>();
  private readonly complaints = new Map<string, string>();
  private said: string | undefined;
  private readonly options: StewardOptions;

  constructor(options: StewardOptions) {
    this.options = options;
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.stopping.abort();
    await Promise.all(this.busy.values());
  }

  private tick(): void {
    this.unlessBusy('definition', () => this.tendDefinition());
    this.unlessBusy('hold', () => this.tendHold());
    this.unlessBusy('outage', () => this.probe());
    this.unlessBusy('disk', () => this.checkDisk());
  }

  /** Said in the log, since a card would need room too. */
  private async checkDisk(): Promise<void> {
    const { stateFolder } = this.options.live.current;
    const { blocks, bavail } = await statfs(stateFolder);
    if (blocks > 0 && bavail === 0)
      throw new Error(`It is full, so nothing can be written in ${stateFolder}. Free some space, and runs go on.`);
  }

  private async tendDefinition(): Promise<void> {
    const { live, alerts } = this.options;
    await live.refresh();
    const { problem } = live;
    if (!problem) return alerts.withdraw('definition');
    // An editor's save is not always one write.
    if (Date.now() - problem.since < TICK_MS / 2) return;
    const description = `The last good definition stays in force, but the agent would not start again.\n${clip(problem.message, 3000)}`;
    await alerts.raise('definition', problem.since, {
      type: 'error_alert',
      priority: 'high',
      title: problem.unseen ? 'A change waits for your review' : 'agent.yaml has a broken edit',
      description,
    });
  }

  private async tendHold(): Promise<void> {
    const { live, alerts, log } = this.options;
    const hold = holdOn(live.current);
    const about = hold?.kind === 'limit' ? hold.key : hold?.kind;
    if (about !== this.said) {
      if (hold) log.warn(`Runs are waiting. ${hold.message}`, { hold: hold.kind });
      else log.info('Runs go on.');
      this.said = about;
    }
    if (hold?.kind === 'paused') return;
    const alert = hold && alertFor(hold);
    if (!alert) return alerts.withdraw('hold');
    await alerts.raise(
      'hold',
      hold.kind === 'limit' ? [hold.day, hold.key, live.current.spec.limits[hold.key]] : [hold.since, alert.title],
      alert,
    );
    // If the model is still away, the run that finds out raises a new card.
    if (isOutage(hold) && (await alerts.answer('hold')) === TRY_AGAIN) setOutage(live.current, undefined);
  }

  private async probe(): Promise<void> {
    const bench = this.options.bench();
    const { agent } = bench;
    const outage = outageOf(agent);
    if (!outage || Date.now() < Date.parse(outage.retryAt)) return;
    const failure = await (outage.kind === 'tool-server' ? probeTools : probeModel)(bench, this.stopping.signal);
    if (this.stopping.signal.aborted || outageOf(agent)?.since !== outage.since) return;
    if (!failure) return setOutage(agent, undefined);

    // Each wait is half as long as the outage has lasted so far.
    const wait = Math.min((Date.now() - Date.parse(outage.since)) / 2, LONGEST_BACK_OFF_MS);
    const retryAt = new Date(Math.max(failure.until ?? 0, Date.now() + wait)).toISOString();
    setOutage(agent, { kind: failure.kind, message: bench.mask(failure.message), since: outage.since, retryAt });
  }

  private unlessBusy(name: string, work: () => Promise<void>): void {
    if (this.busy.has(name)) return;
    const done = work().then(
      () => this.complaints.delete(name),
      (error) => {
        const complaint = `Could not tend to the agent's ${name}: ${messageOf(error)}`;
        if (this.complaints.get(name) !== complaint) this.options.log.warn(complaint);
        this.complaints.set(name, complaint);
      },
    );
    this.busy.set(
      name,
      done.then(() => void this.busy.delete(name)),
    );
  }
}

function alertFor(hold: Hold & { kind: Exclude<Hold['kind'], 'paused'> }): Alert | undefined {
  const description = `${clip(hold.message, 3000)}\nRuns wait meanwhile, and none is lost.`;
  if (hold.kind === 'limit')
    return { type: 'error_alert', priority: 'urgent', title: `Paused at limits.${hold.key}`, description };
  if (isBrief(hold) && Date.now() - Date.parse(hold.since) < BRIEF_FOR_MS) return undefined;
  const needsOwner = hold.kind === 'sign-in' || hold.kind === 'credit';
  const actions = [{ id: TRY_AGAIN, label: 'Try again now', style: 'primary' as const }];
  return {
    type: needsOwner ? 'manual_task' : 'error_alert',
    priority: needsOwner ? 'urgent' : 'medium',
    title: TITLES[hold.kind],
    description,
    actions,
  };
}
