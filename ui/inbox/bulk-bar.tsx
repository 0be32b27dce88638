import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Action, CardSummary } from '../../domain/cards/card.ts';
import { Button, IconButton } from '../components/button.tsx';
import { type Gesture, quickAnswers } from './quick-answers.ts';
import type { Triage } from './use-triage.ts';

const GESTURES: Gesture[] = ['yes', 'back', 'no', 'dismiss'];

interface Group {
  gesture: Gesture;
  action: Action;
  cards: CardSummary[];
}

/** A button for each answer that some of the selected cards take, so "Got it" never approves anything. */
export function BulkBar({ triage, rows }: { triage: Triage; rows: CardSummary[] }): ReactNode {
  const { selected } = triage;
  const toOpen = selected.filter((card) => !quickAnswers(card).yes).length;
  return (
    <section className="bulk-bar" aria-label="Selected cards">
      <header>
        <strong role="status">{selected.length} selected</strong>
        {toOpen > 0 && <span className="muted">{toOpen} to open and answer</span>}
        <Button look="quiet" onClick={() => triage.select(rows)}>
          Select all
        </Button>
        <IconButton icon={X} label="Clear the selection" onClick={() => triage.select([])} />
      </header>
      {GESTURES.flatMap((gesture) => groupsOf(selected, gesture)).map(({ gesture, action, cards }) => (
        <Button
          key={gesture + action.label}
          look={action.style}
          // The buttons shift after each answer, so a double click would land on another.
          onClick={({ detail: clicks }) => clicks <= 1 && triage.answer(cards, gesture)}
        >
          {action.label}
          {cards.length < selected.length && ` (${cards.length})`}
        </Button>
      ))}
    </section>
  );
}

export function groupsOf(cards: CardSummary[], gesture: Gesture): Group[] {
  const groups = new Map<string, Group>();
  for (const card of cards) {
    const action = quickAnswers(card)[gesture];
    if (!action) continue;
    const group = groups.get(action.label) ?? { gesture, action, cards: [] };
    group.cards.push(card);
    groups.set(action.label, group);
  }
  return [...groups.values()];
}
