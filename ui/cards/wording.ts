import { type Action, APPROVE, ASK_AGAIN, type CardState, DISMISS, HAND_BACK } from '../../domain/cards/card.ts';

export const DISMISS_ACTION: Action = { id: DISMISS, label: 'Dismiss', style: 'secondary' };

const PAST_TENSE = new Map([
  [APPROVE, 'Approved'],
  [HAND_BACK, 'Handed back'],
  [DISMISS, 'Dismissed'],
  [ASK_AGAIN, 'Asked again'],
  ['deny', 'Denied'],
  ['acknowledge', 'Seen'],
  ['done', 'Marked done'],
  ['submit', 'Answered'],
]);

export function pastTense({ id, label }: Pick<Action, 'id' | 'label'>): string {
  return PAST_TENSE.get(id) ?? `Answered “${label}”`;
}

/** How a settled card ended, in a word or two. */
export function verdictOf({ status, decision, chosen }: CardState): string {
  if (decision) return pastTense(chosen ?? { id: decision.action, label: decision.action });
  return status === 'expired' ? 'Expired' : 'Closed';
}

export function whatBecameOf(card: CardState): string {
  if (card.decision) return `${verdictOf(card)} by ${card.decision.by} before your answer arrived.`;
  return `The card ${card.status === 'expired' ? 'expired' : 'was closed'} before your answer arrived.`;
}
