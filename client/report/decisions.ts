import { APPROVE, type Decision } from '../../domain/cards/card.ts';
import { oneLoad, REPORT_LIMITS, type SentDecision } from '../../domain/report/check-in.ts';
import type { Mirrors } from './mirrors.ts';

const REPLY_BYTES = 1024 * 1024;
const ID_IS_SPENT = 'An earlier approval had this id, so nobody was asked. Ask again with a new id.';

/** Of the cards that an agent waits on: the owner's decisions, those that the manager has never seen, and those that it has closed. */
export async function decisionsFor(
  waiting: string[],
  mirrors: Mirrors,
): Promise<{ decisions: SentDecision[]; missing: string[]; closed: string[] }> {
  const unanswered = new Set(await mirrors.pendingIds());
  const decisions: SentDecision[] = [];
  const missing: string[] = [];
  const closed: string[] = [];
  for (const id of waiting.filter((one) => !unanswered.has(one))) {
    if (Math.max(decisions.length, missing.length, closed.length) === REPORT_LIMITS.cards) break;
    const copy = await mirrors.find(id);
    if (!copy) missing.push(id);
    else if (copy.sending && copy.decision) decisions.push(asSent(id, copy.decision, Boolean(copy.remote?.yesOrNo)));
    else if (copy.remote?.yesOrNo && copy.status !== 'pending')
      decisions.push({ id, allow: false, by: 'the manager', note: ID_IS_SPENT });
    // A copy may expire a moment before the agent's own card does.
    else if (copy.status !== 'pending' && copy.status !== 'expired') closed.push(id);
  }
  return { decisions: oneLoad(decisions, REPLY_BYTES), missing, closed };
}

function asSent(id: string, decision: Decision, yesOrNo: boolean): SentDecision {
  const { action, by, via, note, option, values, input, grant } = decision;
  const plain = { id, allow: action === APPROVE, by, note };
  if (yesOrNo) return plain;
  const allowing = grant && { allowFor: `${grant.ms / 1000}s`, matching: grant.matching };
  return { ...plain, via, decisionId: decision.id, answer: { action, note, option, values, input, ...allowing } };
}
