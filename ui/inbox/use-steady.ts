import { type DOMAttributes, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { CardSummary } from '../../domain/cards/card.ts';
import { inboxOrder } from '../../domain/cards/view.ts';
import { heldAnswers } from '../data/held-answers.ts';
import { later, liveCards } from '../data/live-cards.ts';
import type { CardList } from './use-card-list.ts';

/** A finger that has just lifted is often about to come down again. */
const AFTER_TOUCH_MS = 2000;

export interface Steady {
  rows: CardSummary[];
  /** How many cards are waiting to be let in. */
  arrivals: number;
  release(): void;
  handlers: DOMAttributes<HTMLElement>;
}

/**
 * Keeps rows where they are while a pointer or a finger is on the list, or while it is `pinned`.
 * A card settled elsewhere then stays and says so, and a new one waits. Only the owner's own answers take a row away.
 */
export function useSteady({ key, cards, loaded }: CardList, pinned: boolean): Steady {
  const [touched, setTouched] = useState(false);
  const shown = useRef(cards);
  const shownFor = useRef<string>(undefined);
  const timer = useRef<number>(undefined);
  const live = liveCards.useValue();
  const held = heldAnswers.useValue();

  let rows = cards;
  let arrivals = 0;
  const last = shown.current.at(-1);
  if ((touched || pinned) && last && shownFor.current === key) {
    const fresh = new Map(cards.map((card) => [card.id, card]));
    const kept = shown.current.filter(({ id }) => !held.has(id));
    const keptIds = new Set(kept.map(({ id }) => id));
    const others = cards.filter(({ id }) => !keptIds.has(id));
    const below = others.filter((card) => inboxOrder(card, last) > 0);
    rows = [...kept.map((card) => fresh.get(card.id) ?? later(card, live.get(card.id))), ...below];
    arrivals = others.length - below.length;
  }
  useLayoutEffect(() => {
    shown.current = rows;
    shownFor.current = loaded ? key : undefined;
  });

  const set = (next: boolean): void => {
    clearTimeout(timer.current);
    setTouched(next);
  };
  const lifted = (): void => {
    timer.current = window.setTimeout(() => setTouched(false), AFTER_TOUCH_MS);
  };
  // Whoever types, or presses something outside the list, is not aiming at a row, and expects the list to follow.
  useEffect(() => {
    const listening = new AbortController();
    const release = (): void => setTouched(false);
    for (const type of ['keydown', 'pointerdown']) {
      addEventListener(type, release, { capture: type !== 'pointerdown', signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return {
    rows,
    arrivals,
    release: () => set(false),
    handlers: {
      onPointerDown(event) {
        event.stopPropagation();
        set(true);
      },
      onPointerMove: () => set(true),
      onPointerLeave: ({ pointerType }) => pointerType !== 'touch' && set(false),
      // Captured, because a swipe takes its row away before the event could bubble.
      onTouchEndCapture: lifted,
      onTouchCancel: lifted,
    },
  };
}
