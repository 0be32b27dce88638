import { digest } from '../../client/digest.ts';
import type { Draft } from '../../domain/cards/call-cards.ts';
import type { Card } from '../../domain/cards/card.ts';
import { UserError } from '../../domain/errors.ts';
import { type EventOf, eventsOf } from '../../domain/run/events.ts';
import { readEvaluation } from '../../domain/run/verdict.ts';
import { ASK_FOR_VERDICT_AGAIN, EVALUATOR_PROMPT, evaluationMessage } from '../prompts/evaluator.ts';
import type { RunContext } from '../run-context.ts';

const MOST_FAILS = 10;

/** Passes a deliverable, or throws a UserError with the reasons. The same content always gets the same verdict. */
export async function evaluate(run: RunContext, draft: Draft, files: Buffer[]): Promise<Card['evaluation']> {
  const { title, description, reportContent, attachments, metadata } = draft;
  const deliverableId = String(metadata?.deliverableId);
  const content = digest(deliverableId, title, description, reportContent, attachments);
  const verdicts = (): EventOf<'evaluated'>[] => eventsOf(run.journal.events, 'evaluated');

  if (!verdicts().some((verdict) => verdict.content === content && verdict.pass !== null)) {
    if (verdicts().filter(({ pass }) => pass === false).length >= MOST_FAILS) {
      throw new UserError(
        `The evaluator has failed ${MOST_FAILS} reports in this run. Stop, and say so in your reply.`,
      );
    }
    await askEvaluator(run, evaluationMessage(run.bench.agent, run.journal.events[0].input, draft, files), {
      deliverableId,
      content,
    });
  }
  const verdict = verdicts().find((candidate) => candidate.content === content && candidate.pass !== null);
  if (!verdict)
    throw new UserError(
      `The report was not sent, because the evaluator gave no verdict: ${verdicts().at(-1)?.reasons}`,
    );
  if (!verdict.pass)
    throw new UserError(
      `The evaluator's verdict is FAIL, so the report was not sent. Mend it and emit it again. Reasons: ${verdict.reasons}`,
    );
  return { pass: true, reasons: verdict.reasons };
}

/** A session of its own, with no tools and none of the agent's reasoning to be swayed by. */
async function askEvaluator(
  { bench, journal, stopTurn }: RunContext,
  message: string,
  subject: { deliverableId: string; content: string },
): Promise<void> {
  const evaluator = bench.engines.startWithoutTools(EVALUATOR_PROMPT);
  try {
    for (const asking of [message, ASK_FOR_VERDICT_AGAIN]) {
      const { text, usage, failure } = await evaluator.ask(asking, stopTurn);
      const verdict = failure ? undefined : readEvaluation(text);
      const none = { pass: null, reasons: failure?.message ?? 'Its reply could not be read.' };
      await journal.commit({ type: 'evaluated', ...subject, ...(verdict ?? none), usage });
      if (verdict || failure) return;
    }
  } finally {
    await evaluator.stop();
  }
}
