import prettyMs from 'pretty-ms';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import type { Channel } from '../../domain/agent/notify.ts';
import type { CardHeader } from '../../domain/cards/card.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Log } from '../log.ts';
import { canWait, concerns, type Notice, nextReminder, owedNotices, type Told, toldAfter } from './due.ts';
import { send } from './send.ts';
import { oneMessageOf, postFor } from './services.ts';

/** A burst is over when no card has come for this long, and the runs that raised it have stopped working. */
const QUIET_MS = 3000;
/** A card reaches Temporal's list a little after we hear of it. */
const LISTED_WITHIN_MS = 15_000;
/** Finds the cards that nobody told us of. */
const SWEEP_MS = 60_000;
const FIRST_BACK_OFF_MS = 1000;
const LONGEST_BACK_OFF_MS = 15 * 60 * 1000;
const FAILURES_TO_WARN = 3;

export interface Surroundings {
  agent: string;
  /** The agent's pending cards, the most urgent first. */
  pending(): Promise<CardHeader[]>;
  isWorkingOn(run: string): boolean;
  /** The address of the agent's own page. */
  page(): string | undefined;
  log: Log;
}

interface State {
  told: Told;
  /** Attempts since the last one that worked. */
  failures: number;
  notBefore: number;
}

/**
 * Keeps one channel told of the pending cards. There is no queue to lose: what is owed is always worked out afresh,
 * from the cards that Temporal has and a file of those already sent.
 */
export class Courier {
  /** Settles once no message is on its way. */
  sending: Promise<unknown> = Promise.resolve();
  private state: State | undefined;
  private lastCardAt = Date.now();
  private lookAt = 0;
  private busy = false;
  private stopped = false;
  public channel: Channel;
  private readonly file: string;
  private readonly surroundings: Surroundings;

  constructor(channel: Channel, file: string, surroundings: Surroundings) {
    this.channel = channel;
    this.file = file;
    this.surroundings = surroundings;
  }

  expect(card: CardHeader): void {
    if (concerns(card, this.channel)) this.lastCardAt = Date.now();
  }

  /** Does no I/O unless something may be owed. `label` names the channel in the log. */
  tick(channel: Channel, label: string): void {
    if (channel !== this.channel) this.lookAt = 0;
    this.channel = channel;
    const now = Date.now();
    const mayBeOwed = now >= this.lookAt || now < this.lastCardAt + LISTED_WITHIN_MS;
    if (this.busy || !mayBeOwed || now < (this.state?.notBefore ?? 0)) return;
    this.busy = true;
    this.look(label)
      .catch((error) => {
        this.lookAt = Date.now() + SWEEP_MS;
        if (!this.stopped) this.surroundings.log.warn(`${label} could not look for new cards: ${messageOf(error)}`);
      })
      .finally(() => {
        this.busy = false;
      });
  }

  stop(): void {
    this.stopped = true;
  }

  private async look(label: string): Promise<void> {
    this.state ??= readJson<State>(this.file) ?? { told: {}, failures: 0, notBefore: 0 };
    const pending = await this.surroundings.pending();
    const { channel, state } = this;
    const now = Date.now();
    const notices = owedNotices(pending, channel, state.told, now);
    this.lookAt = notices.length > 0 ? now : Math.min(now + SWEEP_MS, nextReminder(pending, channel, state.told));
    if (this.stopped || notices.length === 0 || now < state.notBefore) return;

    const isAtWork = ({ card }: Notice): boolean => card.run !== undefined && this.surroundings.isWorkingOn(card.run);
    const isGrowing = now < this.lastCardAt + QUIET_MS || notices.some(isAtWork);
    if (isGrowing && canWait(notices, now)) return;
    this.sending = this.deliver(oneMessageOf(notices, channel), pending, state, label);
    await this.sending;
  }

  private async deliver(notices: Notice[], pending: CardHeader[], before: State, label: string): Promise<void> {
    const { channel } = this;
    const { agent, page, log } = this.surroundings;
    const failures = before.failures + 1;
    const backOff = Math.min(FIRST_BACK_OFF_MS * 2 ** before.failures, LONGEST_BACK_OFF_MS);
    // Recorded as failed until it has worked, so that a process which keeps dying here backs off too.
    this.save({ ...before, failures, notBefore: Date.now() + backOff });
    const failure = await send(postFor(channel, { agent, notices, page: channel.link ?? page() }), channel.token);

    const now = Date.now();
    if (!failure) {
      const told = toldAfter(notices, pending, channel, before.told, now);
      this.save({ told, failures: 0, notBefore: now + channel.spacing });
      if (before.failures >= FAILURES_TO_WARN) log.info(`${label} works again.`, { agent, channel: label });
      return;
    }
    const wait = Math.max(backOff, failure.retryAfterMs);
    this.save({ ...before, failures, notBefore: now + wait });
    if (failures < FAILURES_TO_WARN && wait < SWEEP_MS) return;
    log.warn(
      `${label} is failing: ${failure.reason}, at attempt ${failures}. The next is in ${prettyMs(wait)}, and the cards wait in the Inbox. Check the channel in agent.yaml.`,
      { agent, channel: label, failures },
    );
  }

  private save(state: State): void {
    this.state = state;
    writeJson(this.file, state);
  }
}
