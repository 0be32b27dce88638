import { digest } from '../../client/digest.ts';
import type { Draft } from '../../domain/cards/call-cards.ts';
import type { Card } from '../../domain/cards/card.ts';
import { UserError } from '../../domain/errors.ts';
import { type EventOf, eventsOf } from '../../domain/run/events.ts';
import { ASK_FOR_VERDICT_AGAIN, EVALUATOR_PROMPT, evaluationMessage } from '../prompts/evaluator.ts';
import type { RunContext } from '../run-context.ts';
import { secondOpinion } from '../second-opinion.ts';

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
    const message = evaluationMessage(run.bench.agent, run.journal.events[0].input, draft, files);
    const question = { system: EVALUATOR_PROMPT, message, again: ASK_FOR_VERDICT_AGAIN };
    for await (const opinion of secondOpinion(run.bench.engines, question, run.stopTurn)) {
      await run.journal.commit({ type: 'evaluated', deliverableId, content, ...opinion });
    }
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
