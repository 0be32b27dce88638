import type { CardStatus, CardSummary, CardType } from './card.ts';
import { searchable, wordsOf } from './view.ts';

export interface CardFilter {
  status?: CardStatus;
  type?: CardType;
  agent?: string;
  /** Words or parts of words, all of which must be in the title or the description. */
  q?: string;
  /** Only cards made at this time or later, as `Date.toISOString` writes it. */
  since?: string;
}

export interface CardPage {
  cards: CardSummary[];
  /** How many cards match, on all pages. */
  total: number;
  /** The cursor of the next page, if there is one. */
  next?: string;
}

export interface CardTally {
  /** How many cards match, by status. */
  counts: Record<CardStatus, number>;
  /** Every agent that has a card, whatever the filter. */
  agents: string[];
}

/** A caller that tests many cards often can keep each card's `searchText`, and pass it. */
export function matcher(filter: CardFilter): (card: CardSummary, text?: string) => boolean {
  const { status, type, agent, q = '', since } = filter;
  const words = wordsOf(q);
  return (card, text) =>
    (!status || card.status === status) &&
    (!type || card.type === type) &&
    (!agent || card.agent === agent) &&
    (!since || card.createdAt >= since) &&
    words.every((word) => (text ?? searchText(card)).includes(word));
}

export function searchText({ title, description }: CardSummary): string {
  return searchable(`${title}\n${description}`);
}
