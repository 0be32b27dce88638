import { useState } from 'react';
import type { CardSummary } from '../../domain/cards/card.ts';
import { toastError } from '../components/toast.tsx';
import { queryClient } from './api.ts';
import { useEventStream } from './event-stream.ts';
import { createStore } from './store.ts';

const RECOUNT_MS = 250;

/** Queries whose key starts with this are fetched again soon after any card changes. */
export const ON_CARD_CHANGE = 'on card change';
export const WAITING_KEY = [ON_CARD_CHANGE, 'waiting'];

/** The latest word on each card that changed since the stream opened. Lists lay it over what they fetched. */
export const liveCards = createStore<ReadonlyMap<string, CardSummary>>(new Map());

let recount: number | undefined;

/** The app's one standing stream. Says whether the connection is lost. */
export function useLiveCards(): boolean {
  const [lost, setLost] = useState(false);
  useEventStream<CardSummary>('/api/cards/events', {
    onEvents: learnCards,
    onLost: () => setLost(true),
    onOpen() {
      setLost(false);
      // Anything may have changed while nobody listened, except that a settled card of our own stays settled.
      void queryClient.cancelQueries().then(() => queryClient.invalidateQueries());
      liveCards.set(new Map([...liveCards.get()].filter(([, card]) => card.status !== 'pending' && !card.remote)));
    },
  });
  return lost;
}

export function learnCards(cards: CardSummary[]): void {
  const known = new Map(liveCards.get());
  for (const card of cards) {
    // The card left the Pending tab when it was answered, so nothing else would say that the answer lost.
    if (card.unused && known.get(card.id)?.sending)
      toastError(`${card.agent} did not use your answer to “${card.title}”.`);
    known.set(card.id, later(known.get(card.id) ?? card, card));
    void queryClient.invalidateQueries({ queryKey: ['card', card.id] });
  }
  liveCards.set(known);
  if (recount !== undefined) return;
  recount = window.setTimeout(() => {
    recount = undefined;
    void queryClient.invalidateQueries({ queryKey: [ON_CARD_CHANGE] });
  }, RECOUNT_MS);
}

/** Of two views of a card, the one further along: pending, sending, settled, and then with an outcome. A tie goes to `heard`. */
export function later(had: CardSummary, heard: CardSummary | undefined): CardSummary {
  const progress = ({ status, sending, outcome }: CardSummary): number =>
    Number(status !== 'pending') - Number(Boolean(sending)) / 2 + Number(Boolean(outcome));
  return heard && progress(heard) >= progress(had) ? heard : had;
}
