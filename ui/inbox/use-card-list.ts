import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import type { CardSummary } from '../../domain/cards/card.ts';
import { type CardFilter, type CardPage, matcher } from '../../domain/cards/filter.ts';
import { inboxOrder } from '../../domain/cards/view.ts';
import { get } from '../data/api.ts';
import { heldAnswers } from '../data/held-answers.ts';
import { later, liveCards } from '../data/live-cards.ts';

const PAGE = 50;

export interface CardList {
  /** Changes with the filter. */
  key: string;
  cards: CardSummary[];
  /** The server's own answer for this filter has come. */
  loaded: boolean;
  error: Error | null;
  retry(): unknown;
  /** Absent when all are shown. */
  showMore?(): void;
}

/** The pages fetched so far, with the stream's changes laid over them, less the cards whose answer is held. */
export function useCardList(filter: CardFilter): CardList {
  const key = JSON.stringify(filter);
  const [wanted, setWanted] = useState({ key, count: PAGE });
  const count = wanted.key === key ? wanted.count : PAGE;
  const live = liveCards.useValue();
  const held = heldAnswers.useValue();
  const { data, error, refetch, hasNextPage, isFetching, isPlaceholderData, fetchNextPage } = useInfiniteQuery({
    queryKey: ['cards', key],
    queryFn: ({ pageParam, signal }) =>
      get<CardPage>('/api/cards', { ...filter, limit: PAGE, cursor: pageParam }, signal),
    initialPageParam: '',
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });

  const known = useMemo(() => {
    const fetched = data?.pages.flatMap((page) => page.cards) ?? [];
    const last = data?.pages.at(-1)?.next === undefined ? undefined : fetched.at(-1);
    const byId = new Map(data ? live : []);
    for (const card of fetched) byId.set(card.id, later(card, live.get(card.id)));
    const matches = matcher(JSON.parse(key));
    return [...byId.values()]
      .filter((card) => matches(card) && !held.has(card.id) && (!last || inboxOrder(card, last) <= 0))
      .sort(inboxOrder);
  }, [data, live, held, key]);

  const isShort = known.length < count && hasNextPage && !isFetching && !isPlaceholderData && !error;
  useEffect(() => {
    if (isShort) void fetchNextPage();
  });

  return {
    key,
    cards: useMemo(() => known.slice(0, count), [known, count]),
    loaded: data !== undefined && !isPlaceholderData && (known.length > 0 || !hasNextPage),
    error,
    retry: refetch,
    showMore: known.length > count || hasNextPage ? () => setWanted({ key, count: count + PAGE }) : undefined,
  };
}
