import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  isCancellation,
  rootCause,
  workflowInfo,
} from '@temporalio/workflow';
import { CANCELLED, type Ending, type LoopSettings, type RunInput, type Task } from '../domain/run/activities.ts';
import { plural } from '../domain/text.ts';
import { Steps } from './steps.ts';

/** One run of an agent: plan, then act and check until the goal is met, then reflect. */
export async function runAgent(input: RunInput | null): Promise<Ending> {
  // Input that was not encrypted with our key reads as null, and copied input names another run.
  if (input?.id !== workflowInfo().workflowId) {
    throw ApplicationFailure.nonRetryable('This workflow was not started by agentkit.');
  }
  const steps = new Steps(input);
  const reached = await work(steps).catch(endingAfter);
  const ending = await CancellationScope.nonCancellable(() => steps.finish(reached));

  // A run that missed its goal must not look green in Temporal either.
  if (ending.status === 'done') return ending;
  if (ending.status === 'cancelled') throw new CancelledFailure(ending.reason);
  throw ApplicationFailure.nonRetryable(ending.reason, ending.status);
}

async function work(steps: Steps): Promise<Ending> {
  const loop = await steps.begin();
  const ending = await pursueGoal(steps, loop);
  if (loop.reflect) {
    // The work is over. Nothing that befalls the lesson changes its outcome.
    await steps.take({ step: 'reflect', ending }, 'Note a lesson for next time').catch(() => {});
  }
  return ending;
}

async function pursueGoal(steps: Steps, loop: LoopSettings): Promise<Ending> {
  const afterGoal: Task | undefined = loop.reflect ? { step: 'reflect', ending: { status: 'done' } } : undefined;
  if (loop.plan) await steps.take({ step: 'plan' }, 'Plan the work', { step: 'act' });
  let remaining: string | undefined;
  for (let round = 1; round <= loop.maxSteps; round++) {
    const { unanswered } = await steps.take(
      { step: 'act', remaining },
      `Act, round ${round} of at most ${loop.maxSteps}`,
      loop.check ? { step: 'check' } : afterGoal,
    );
    if (!loop.check) return unanswered ? { status: 'partial', reason: unanswered } : { status: 'done' };

    const verdict =
      (await steps.take({ step: 'check' }, `Check round ${round} against the goal`, afterGoal)).verdict ??
      (await steps.take({ step: 'check', again: true }, 'Ask again for a readable verdict', afterGoal)).verdict;
    if (!verdict)
      return { status: 'partial', reason: 'The check gave no readable verdict, so the work is unconfirmed.' };
    if (verdict.done) return { status: 'done' };
    remaining = verdict.remaining;
  }
  const left = remaining ? ` Still to do: ${remaining}` : '';
  return {
    status: 'partial',
    reason: `The goal was not met in ${plural(loop.maxSteps, 'round')} (loop.maxSteps).${left}`,
  };
}

function endingAfter(error: unknown): Ending {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (isCancellation(error) || (cause instanceof ApplicationFailure && cause.type === CANCELLED))
    return { status: 'cancelled', reason: 'The run was cancelled.' };
  return { status: 'failed', reason: rootCause(error) ?? String(error) };
}
