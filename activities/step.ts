import { UserError } from '../domain/errors.ts';
import type { StepRequest, StepResult } from '../domain/run/activities.ts';
import { type RunCard, untoldCards } from '../domain/run/cards.ts';
import { eventsOf, STEP_NAMES } from '../domain/run/events.ts';
import { isMcpTool } from '../domain/run/ledger.ts';
import { costOf, overBudget } from '../domain/run/summary.ts';
import { readCheckVerdict } from '../domain/run/verdict.ts';
import { clip } from '../domain/text.ts';
import type { RunContext } from './run-context.ts';
import type { RunSession } from './run-session.ts';

const MOST_CRASHES = 3;
const REPLY_SHOWN_IN_TEMPORAL = 8000;

/** Takes a step, unless the log shows that it was taken. Throws a UserError when the run cannot go on. */
export async function takeStep(run: RunContext, session: RunSession, request: StepRequest): Promise<StepResult> {
  const { journal, bench, desk, ledger } = run;
  const { askAgain } = journal.events[0];
  if (askAgain && eventsOf(journal.events, 'card_opened').length === 0) await desk.raiseAgain(askAgain);

  for (;;) {
    await desk.raiseUnknownOutcomes(ledger.unknownOutcomes());
    const taken = eventsOf(journal.events, ...STEP_NAMES).find((event) => event.turn === request.turn);
    const untold = untoldCards(journal.events);
    if (!taken && !untold.some(comesFirst)) {
      await attempt(run, session, request, untold.filter(isOver));
      continue;
    }

    await desk.deliver();
    const result = { reply: clip(taken?.text ?? '', REPLY_SHOWN_IN_TEMPORAL), costUsd: costOf(journal.events) };
    if (!taken || untold.length > 0) {
      await session.close();
      await journal.commit({ type: 'waiting' });
      return { ...result, waiting: true };
    }
    if (taken.type === 'reflect') bench.memory.learn(journal.id, taken.text);
    return { ...result, verdict: taken.type === 'check' ? readCheckVerdict(taken.text) : undefined };
  }
}

/** A card that we raised, and that the engine should not go on without. */
function comesFirst(known: RunCard): boolean {
  return !isOver(known) && (known.card.cutOff !== undefined || known.turn === 0);
}

/** The card is settled, and any call that it fell to us to make has ended. */
function isOver({ settlement, permits, made, refusal }: RunCard): boolean {
  const ours = permits !== undefined && isMcpTool(permits.tool);
  return settlement !== undefined && (!ours || made?.result !== undefined || refusal !== undefined);
}

async function attempt(
  { journal, stopTurn }: RunContext,
  session: RunSession,
  request: StepRequest,
  settled: RunCard[],
): Promise<void> {
  const { turn, task } = request;
  stopTurn.throwIfAborted();
  await journal.note({ type: 'step_started', step: task.step, turn });
  if (task.step === 'act') await journal.note({ type: 'plan_execution_started' });
  const { text, usage, failure } = await session.turn(request, settled);
  if (!failure) {
    const told = settled.length > 0 ? settled.map(({ card }) => card.id) : undefined;
    await journal.commit({ type: task.step, turn, text, usage, told });
    if (task.step === 'plan') await journal.note({ type: 'plan_proposed', text });
    if (task.step === 'act') await journal.note({ type: 'plan_execution_finished' });
    return;
  }

  const produced = task.step === 'act' && text ? text : undefined;
  await journal.commit({ type: 'error', turn, kind: failure.kind, text: failure.message, usage, produced });
  if (failure.kind === 'refused') throw new UserError(failure.message);
  if (failure.kind === 'budget') throw new UserError(overBudget(costOf(journal.events) ?? 0));
  const crashes = eventsOf(journal.events, 'error').filter(
    (error) => error.turn === turn && error.kind === failure.kind,
  );
  if (failure.kind !== 'interrupted' && crashes.length >= MOST_CRASHES) {
    throw new UserError(`The ${task.step} step failed ${MOST_CRASHES} times. ${failure.message}`);
  }
}
