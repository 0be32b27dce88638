import { ApplicationFailure } from '@temporalio/activity';
import { outageOf, setOutage } from '../client/agent/holds.ts';
import type { Agent } from '../client/agent/load.ts';
import { type Hold, isBrief, isOutage, type Outage } from '../domain/hold.ts';
import type { EngineFailure } from './engines/engine.ts';

const BRIEF_TRIES_ALONE = 5;

/** The step cannot be taken now, but could be later. */
export class HeldError extends Error {
  readonly hold: Hold;
  /** How often this step has met an outage. */
  readonly tries: number;

  constructor(hold: Hold, tries = 0) {
    super(hold.message);
    this.hold = hold;
    this.tries = tries;
  }
}

export function outageError(
  { kind, message, until = 0 }: EngineFailure & Pick<Outage, 'kind'>,
  tries: number,
): HeldError {
  const retryAt = new Date(Math.max(until, Date.now() + 1000 * 2 ** tries)).toISOString();
  return new HeldError({ kind, message, since: new Date().toISOString(), retryAt }, tries);
}

/** Makes one run's outage the whole agent's, so that its other runs wait rather than fail in turn. */
export function shareOutage(agent: Agent, { hold }: HeldError): void {
  if (isOutage(hold) && !outageOf(agent)) setOutage(agent, hold);
}

/** A process that is there for one run, with a person waiting on it, sits out only what is brief. */
export function failureAlone({ hold, tries }: HeldError): ApplicationFailure {
  const nonRetryable = !isBrief(hold) || tries >= BRIEF_TRIES_ALONE;
  return ApplicationFailure.create({ message: hold.message, nonRetryable, nextRetryDelay: 1000 * 2 ** tries });
}
