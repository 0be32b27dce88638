import { queryOptions, useQuery } from '@tanstack/react-query';
import type { CardView } from '../../domain/cards/card.ts';
import { ApiError, get } from '../data/api.ts';
import { later, liveCards } from '../data/live-cards.ts';

export function cardQuery(id: string) {
  return queryOptions({
    queryKey: ['card', id],
    queryFn: ({ signal }) => get<CardView>(`/api/cards/${encodeURIComponent(id)}`, {}, signal),
    // The stream says when it changes.
    staleTime: Number.POSITIVE_INFINITY,
    // A run's log names a card a moment before Temporal has it, so even a 404 may pass.
    retry: (failures, error) => failures < 3 && error instanceof ApiError && (error.passing || error.status === 404),
    retryDelay: 400,
  });
}

export function useCard(id: string): { card?: CardView; error: Error | null; refetch(): unknown } {
  const { data, error, refetch } = useQuery(cardQuery(id));
  const live = liveCards.useValue().get(id);
  return { card: data && live ? { ...data, ...later(live, data) } : data, error, refetch };
}
