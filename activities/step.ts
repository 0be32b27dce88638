import { ownersHoldOn } from '../client/agent/holds.ts';
import { isBlocking } from '../domain/cards/card.ts';
import { UserError } from '../domain/errors.ts';
import { isOutage, stopsRun } from '../domain/hold.ts';
import type { StepRequest, StepResult } from '../domain/run/activities.ts';
import { cardsOf, isOver, type RunCard, untoldCards } from '../domain/run/cards.ts';
import { eventsOf, type RunEvent, STEP_NAMES } from '../domain/run/events.ts';
import { hasReached } from '../domain/run/ledger.ts';
import { costOf, overBudget } from '../domain/run/summary.ts';
import { readCheckVerdict } from '../domain/run/verdict.ts';
import { clip } from '../domain/text.ts';
import type { EngineFailure } from './engines/engine.ts';
import { HeldError, outageError } from './held.ts';
import { NO_ONE_TO_ASK } from './prompts/cards.ts';
import type { RunContext } from './run-context.ts';
import type { RunSession } from './run-session.ts';

const MOST_CRASHES = 3;
/** The model answers others in between, so by then the fault lies with this step's request. */
const MOST_OUTAGES = 10;
const REPLY_SHOWN_IN_TEMPORAL = 8000;

/** Takes a step, unless the log shows that it was taken. Throws a UserError when the run cannot go on. */
export async function takeStep(run: RunContext, session: RunSession, request: StepRequest): Promise<StepResult> {
  const { journal, bench, desk, ledger } = run;
  const { events } = journal;
  const { turn } = request;
  const { askAgain } = events[0];
  if (askAgain && eventsOf(events, 'card_opened').length === 0) await desk.raiseAgain(askAgain);

  for (;;) {
    await desk.raiseUnknownOutcomes(ledger.unknownOutcomes());
    const taken = eventsOf(events, ...STEP_NAMES).find((event) => event.turn === turn);
    const waited = eventsOf(events, 'waiting').some((event) => event.turn === turn);
    const untold = untoldCards(events);
    // Approved calls cost nothing, so a run that is out of budget still sees its drafts through.
    const spent = (costOf(events) ?? 0) >= (bench.agent.spec.loop.budgetUsd ?? Number.POSITIVE_INFINITY);
    const waiting =
      waited ||
      (taken ? !hasReached(events, turn + 1) && untold.length > 0 : untold.some((card) => comesFirst(card, spent)));
    if (!taken && !waiting) {
      if (spent) throw new UserError(overBudget(costOf(events) ?? 0));
      await attempt(run, session, request, untold.filter(isOver));
      continue;
    }

    // A workflow that asks about a wait again may be a new one, on a Temporal that has never heard of these cards.
    await desk.deliver({ again: waited });
    if (waiting && !waited) {
      await session.close();
      await journal.commit({ type: 'waiting', turn });
    }
    if (waiting) await bench.answerCards?.(run);
    if (taken?.type === 'reflect') await bench.memory.learn(journal.id, taken.text);
    return {
      reply: clip(taken?.text ?? '', REPLY_SHOWN_IN_TEMPORAL),
      costUsd: costOf(events),
      waiting,
      verdict: taken?.type === 'check' ? readCheckVerdict(taken.text) : undefined,
      unanswered: firstUnanswered(events),
    };
  }
}

/** A card that the engine should not, or cannot, go on without. */
function comesFirst(known: RunCard, budgetSpent: boolean): boolean {
  return !isOver(known) && (budgetSpent || known.card.cutOff !== undefined || known.turn === 0);
}

/** What the run needed a person for, and went without. */
function firstUnanswered(events: readonly RunEvent[]): string | undefined {
  const expired = cardsOf(events).find(({ card, settlement }) => isBlocking(card) && settlement?.status === 'expired');
  if (expired) return `Nobody answered "${expired.card.title}" in time.`;
  const unasked = eventsOf(events, 'call_refused').find(({ reason }) => reason === NO_ONE_TO_ASK);
  return unasked && `${unasked.tool} needed the owner, and there was no one to ask.`;
}

async function attempt(run: RunContext, session: RunSession, request: StepRequest, settled: RunCard[]): Promise<void> {
  const { journal, bench, stopTurn } = run;
  const { turn, task } = request;
  stopTurn.throwIfAborted();
  const hold = ownersHoldOn(bench.agent);
  if (hold && stopsRun(hold, { begun: true })) throw new HeldError(hold);
  await journal.note({ type: 'step_started', step: task.step, turn });
  if (task.step === 'act') await journal.note({ type: 'plan_execution_started' });
  const { text, usage, failure } =
    task.step === 'check' && bench.ownCheck ? bench.ownCheck(run) : await session.turn(request, settled);
  if (!failure) {
    const told = settled.length > 0 ? settled.map(({ card }) => card.id) : undefined;
    await journal.commit({ type: task.step, turn, text, usage, told });
    if (task.step === 'plan') await journal.note({ type: 'plan_proposed', text });
    if (task.step === 'act') await journal.note({ type: 'plan_execution_finished' });
    return;
  }

  const produced = task.step === 'act' && text ? text : undefined;
  await journal.commit({ type: 'error', turn, kind: failure.kind, text: failure.message, usage, produced });
  giveUpOrGoOn(run, request, journal.mask(failure));
}

/** Returns if the step is worth another attempt at once. */
function giveUpOrGoOn({ journal }: RunContext, { turn, task }: StepRequest, failure: EngineFailure): void {
  const { kind, message } = failure;
  const tries = eventsOf(journal.events, 'error').filter((error) => error.turn === turn && error.kind === kind).length;
  if (kind === 'refused') throw new UserError(message);
  // Which budget is spent, the run's or the day's, is found out before the next attempt.
  if (kind === 'interrupted' || kind === 'budget') return;
  if (tries >= (isOutage(failure) ? MOST_OUTAGES : MOST_CRASHES))
    throw new UserError(`The ${task.step} step failed ${tries} times. ${message}`);
  if (isOutage(failure)) throw outageError(failure, tries);
}
