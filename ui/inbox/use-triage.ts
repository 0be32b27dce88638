import { useState } from 'react';
import type { Action, CardSummary } from '../../domain/cards/card.ts';
import { draftOf, saveNote } from '../cards/draft.ts';
import { toasts } from '../components/toast.tsx';
import { answerWithUndo } from '../data/outbox.ts';
import type { Address } from './address.ts';
import { type Gesture, quickAnswers, reasonToOpen } from './quick-answers.ts';

export interface Triage {
  selected: CardSummary[];
  select(cards: CardSummary[]): void;
  /** With `range`, also the rows between this one and the last one picked. */
  toggle(card: CardSummary, range?: boolean): void;
  /** Answers those of the cards that the gesture fits. */
  answer(cards: CardSummary[], gesture: Gesture): void;
  /** Opens the nearest card, if the open one is among these. */
  moveOn(from: { id: string }[]): void;
  handingBack?: { action: Action; note: string; onType(note: string): void; onSend(): void; onClose(): void };
}

/** Selecting rows, and answering them without opening them. */
export function useTriage(rows: CardSummary[], address: Address, showsBothPanes: () => boolean): Triage {
  const [picked, setPicked] = useState<string[]>([]);
  const [handing, setHanding] = useState<{ cards: CardSummary[]; action: Action; note: string }>();
  const pickedIds = new Set(picked);
  const selected = rows.filter(({ id, actions }) => pickedIds.has(id) && actions.length > 0);
  const placeOf = (id?: string): number => rows.findIndex((row) => row.id === id);

  const moveOn = (from: { id: string }[]): void => {
    const gone = new Set(from.map(({ id }) => id));
    if (!address.card || !gone.has(address.card)) return;
    const place = placeOf(address.card);
    const nearest = [...rows.slice(place + 1), ...rows.slice(0, place + 1).reverse()].find(({ id }) => !gone.has(id));
    address.go({ card: showsBothPanes() ? nearest?.id : undefined }, { replace: true });
  };

  const hold = (cards: CardSummary[], gesture: Gesture, note?: string): void => {
    const answers = cards.flatMap((card) => {
      const action = quickAnswers(card)[gesture];
      return action ? { card, action, note: note ?? draftOf(card.id).note } : [];
    });
    moveOn(cards);
    setPicked(picked.filter((id) => !cards.some((card) => card.id === id)));
    for (const { card } of answers) saveNote(card.id, undefined);
    answerWithUndo(answers);
  };

  return {
    selected,
    moveOn,
    select: (cards) => setPicked(cards.map(({ id }) => id)),
    toggle({ id }, range) {
      const ends = [placeOf(id), range && selected.length > 0 ? placeOf(picked.at(-1)) : placeOf(id)];
      const ids = rows.slice(Math.max(0, Math.min(...ends)), Math.max(...ends) + 1).map((row) => row.id);
      const rest = picked.filter((other) => !ids.includes(other));
      setPicked(pickedIds.has(id) ? rest : [...rest, ...ids, id]);
    },
    answer(cards, gesture) {
      const fitting = cards.filter((card) => quickAnswers(card)[gesture]);
      const [first] = fitting;
      const action = first && quickAnswers(first)[gesture];
      if (!action) explainRefusal(cards, gesture);
      else if (gesture !== 'back') hold(fitting, gesture);
      else setHanding({ cards: fitting, action, note: (fitting.length === 1 && draftOf(first.id).note) || '' });
    },
    handingBack: handing && {
      ...handing,
      onType: (note) => setHanding({ ...handing, note }),
      onSend: () => hold(handing.cards, 'back', handing.note),
      onClose: () => setHanding(undefined),
    },
  };
}

function explainRefusal([card]: CardSummary[], gesture: Gesture): void {
  if (card?.status !== 'pending') return;
  toasts.add({ title: 'Answer this one on the card', description: gesture === 'yes' ? reasonToOpen(card) : undefined });
}
