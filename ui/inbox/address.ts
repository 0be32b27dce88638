import { useLocation, useParams, useSearchParams } from 'wouter';
import { CARD_STATUSES, CARD_TYPES, type CardStatus } from '../../domain/cards/card.ts';
import type { CardFilter } from '../../domain/cards/filter.ts';
import { withQuery } from '../data/api.ts';

export type Tab = CardStatus | 'all';
type Place = Pick<CardFilter, 'type' | 'agent' | 'q'> & { tab: Tab; card?: string };

export interface Address extends Place {
  filter: CardFilter;
  /** The address with these parts changed. */
  hrefTo(changes: Partial<Place>): string;
  go(changes: Partial<Place>, options?: { replace: boolean }): void;
}

/** The tab, the filters and the open card all live in the address, so each can be bookmarked or sent. */
export function useAddress(): Address {
  const [, navigate] = useLocation();
  const [query] = useSearchParams();
  const { card } = useParams<{ card?: string }>();
  const tab = [...CARD_STATUSES, 'all' as const].find((known) => known === query.get('tab')) ?? 'pending';
  const narrowed = {
    type: CARD_TYPES.find((known) => known === query.get('type')),
    agent: query.get('agent') || undefined,
    q: query.get('q') || undefined,
  };
  const place: Place = { tab, card, ...narrowed };
  const hrefTo = (changes: Partial<Place>): string => {
    const { card, tab, ...rest } = { ...place, ...changes };
    return withQuery(card ? `/inbox/${card}` : '/inbox', { tab: tab === 'pending' ? undefined : tab, ...rest });
  };
  return {
    ...place,
    filter: { ...narrowed, status: tab === 'all' ? undefined : tab },
    hrefTo,
    go: (changes, options) => navigate(hrefTo(changes), options),
  };
}
