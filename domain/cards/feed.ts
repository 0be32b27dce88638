import { type CardSummary, isBlocking } from './card.ts';

export interface Feed {
  /** Cards that hold up a run, in the Inbox's order. */
  waiting: CardSummary[];
  waitingTotal: number;
  /** The latest first. */
  news: CardSummary[];
}

export function feedOf(cards: CardSummary[], limit: number): Feed {
  const waiting = cards.filter((card) => isBlocking(card) && card.status === 'pending');
  // A question that nobody answered is news too.
  const news = cards.filter((card) => !isBlocking(card) || card.status === 'expired');
  news.sort((a, b) => (happenedAt(a) < happenedAt(b) ? 1 : -1));
  return { waiting: waiting.slice(0, limit), waitingTotal: waiting.length, news: news.slice(0, limit) };
}

export function happenedAt({ status, settledAt, createdAt }: CardSummary): string {
  return (status === 'expired' && settledAt) || createdAt;
}
