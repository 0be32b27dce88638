import { type Action, type CardSummary, HAND_BACK } from '../../domain/cards/card.ts';
import { draftOf, isBlank } from '../cards/draft.ts';
import { DISMISS_ACTION } from '../cards/wording.ts';

export type Gesture = 'yes' | 'back' | 'no' | 'dismiss';

/** What a swipe, a key or a bulk button would answer. Whatever would take a guess is left to the open card. */
export function quickAnswers(card: CardSummary): Partial<Record<Gesture, Action>> {
  const sole = (style: Action['style']): Action | undefined => {
    const styled = card.actions.filter((action) => action.style === style);
    return styled.length === 1 ? styled[0] : undefined;
  };
  if (card.status !== 'pending') return { yes: sole('primary') };
  if (card.type === 'decision_required') return { dismiss: DISMISS_ACTION };
  const handsBack = card.type === 'approval_needed' && card.mustOpen !== 'form' && sole('primary');
  return {
    yes: reasonToOpen(card) ? undefined : sole('primary'),
    back: card.actions.find(({ id }) => id === HAND_BACK) ?? (handsBack ? sole('secondary') : undefined),
    no: sole('danger'),
    dismiss: DISMISS_ACTION,
  };
}

export function reasonToOpen(card: CardSummary): string | undefined {
  if (card.mustOpen === 'form') return 'It has a form to fill in.';
  if (card.mustOpen === 'hidden') return 'Its call has hidden characters.';
  if (card.mustOpen === 'long') return 'Its call has more in it than the list shows.';
  return isBlank(draftOf(card.id)) ? undefined : 'You have begun an answer on it.';
}
