import { UserError } from '../domain/errors.ts';
import type { StepRequest, StepResult } from '../domain/run/activities.ts';
import { eventsOf, STEP_NAMES } from '../domain/run/events.ts';
import { unknownOutcomes } from '../domain/run/ledger.ts';
import { costOf, overBudget } from '../domain/run/summary.ts';
import { readCheckVerdict } from '../domain/run/verdict.ts';
import { clip } from '../domain/text.ts';
import type { Interruption, RunSession } from './run-session.ts';
import type { Journal } from './state/journal.ts';
import type { Workbench } from './workbench.ts';

const MOST_CRASHES = 3;
const REPLY_SHOWN_IN_TEMPORAL = 8000;

export interface RunContext {
  journal: Journal;
  session: RunSession;
  bench: Workbench;
}

/** Takes a step, unless the log shows that it was taken. Throws a UserError when the run cannot go on. */
export async function takeStep(run: RunContext, request: StepRequest, interruption: Interruption): Promise<StepResult> {
  const { journal, bench } = run;
  for (;;) {
    refuseUnknownOutcomes(journal);
    const taken = eventsOf(journal.events, ...STEP_NAMES).find((event) => event.turn === request.turn);
    if (!taken) {
      await attempt(run, request, interruption);
      continue;
    }
    if (taken.type === 'reflect') bench.memory.learn(journal.id, taken.text);
    const verdict = taken.type === 'check' ? readCheckVerdict(taken.text) : undefined;
    return { reply: clip(taken.text, REPLY_SHOWN_IN_TEMPORAL), verdict, costUsd: costOf(journal.events) };
  }
}

async function attempt(
  { journal, session }: RunContext,
  request: StepRequest,
  interruption: Interruption,
): Promise<void> {
  const { turn, task } = request;
  interruption.turn.throwIfAborted();
  await journal.note({ type: 'step_started', step: task.step, turn });
  const { text, usage, failure } = await session.turn(request, interruption);
  if (!failure) return journal.commit({ type: task.step, turn, text, usage });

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

function refuseUnknownOutcomes({ events }: Journal): void {
  const [call] = unknownOutcomes(events);
  if (!call) return;
  throw new UserError(
    `The call ${call.tool} ${clip(JSON.stringify(call.input), 500)} was cut off, so its outcome is unknown. It was not sent again. See whether it took effect before you retry the run.`,
  );
}
