import { type UseMutationResult, useMutation } from '@tanstack/react-query';
import type { CardView } from '../../domain/cards/card.ts';
import { ApiError, post } from '../data/api.ts';
import { reportUnused } from '../data/deliver.ts';
import { learnCards } from '../data/live-cards.ts';
import { whatBecameOf } from './wording.ts';

interface Answered {
  card: CardView;
  run?: string;
}

/** Sends an answer at once. `write` makes it, and may throw what is wrong with it. */
export function useAnswer(
  id: string,
  onSent?: (answered: Answered) => void,
): UseMutationResult<Answered, Error, () => object> {
  return useMutation({
    mutationFn: async (write: () => object) => post<Answered>(`/api/cards/${id}`, write()),
    onSuccess(answered) {
      onSent?.(answered);
      learnCards([answered.card]);
    },
    onError(error) {
      const card = error instanceof ApiError && (error.body as { card?: CardView } | undefined)?.card;
      if (!card) return;
      learnCards([card]);
      reportUnused([whatBecameOf(card)]);
    },
  });
}
