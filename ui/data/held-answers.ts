import type { Action, CardSummary } from '../../domain/cards/card.ts';
import { createStore } from './store.ts';

const PREFIX = 'agentkit:answer:';

export interface HeldAnswer {
  card: CardSummary;
  action: Action;
  note?: string;
  givenAt: number;
  /** When a tab last showed that it is seeing to this answer. */
  tendedAt: number;
}

/** The answers that the server has yet to confirm, by card. They lie in local storage, so they outlive the page. */
export const heldAnswers = createStore<ReadonlyMap<string, HeldAnswer>>(read());
addEventListener('storage', () => heldAnswers.set(read()));

export function keep(answers: HeldAnswer[]): void {
  try {
    for (const answer of answers) {
      localStorage.setItem(PREFIX + answer.card.id, JSON.stringify({ ...answer, tendedAt: Date.now() }));
    }
  } finally {
    heldAnswers.set(read());
  }
}

export function forget(answers: HeldAnswer[]): void {
  for (const { card } of answers) localStorage.removeItem(PREFIX + card.id);
  heldAnswers.set(read());
}

function read(): Map<string, HeldAnswer> {
  const stored = Object.entries<string>(localStorage).filter(([key]) => key.startsWith(PREFIX));
  return new Map(stored.map(([key, json]) => [key.slice(PREFIX.length), JSON.parse(json)]));
}
