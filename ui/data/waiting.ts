import { useQuery } from '@tanstack/react-query';
import { type CardFilter, type CardPage, matcher } from '../../domain/cards/filter.ts';
import { get } from './api.ts';
import { useIsVisible } from './event-stream.ts';
import { heldAnswers } from './held-answers.ts';
import { WAITING_KEY } from './live-cards.ts';

const HIDDEN_POLL_MS = 15_000;

/** How many cards wait for the owner, less those whose answer is held for undo. It never waits for history. */
export function useWaitingCount(narrowed: CardFilter = {}): number | undefined {
  const filter: CardFilter = { ...narrowed, status: 'pending' };
  const { data } = useQuery({
    queryKey: [...WAITING_KEY, filter],
    queryFn: ({ signal }) => get<CardPage>('/api/cards', { ...filter, limit: 1 }, signal),
    placeholderData: (previous) => previous,
    // A hidden tab has no stream, but its title still shows the count.
    refetchInterval: !useIsVisible() && HIDDEN_POLL_MS,
    refetchIntervalInBackground: true,
  });
  const matches = matcher(filter);
  const held = [...heldAnswers.useValue().values()].filter(({ card }) => matches(card));
  return data && Math.max(0, data.total - held.length);
}
