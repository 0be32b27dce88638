import { isDeepStrictEqual } from 'node:util';
import type { Draft } from '../../domain/cards/call-cards.ts';
import { HAND_BACK } from '../../domain/cards/card.ts';
import { cardsOf } from '../../domain/run/cards.ts';
import type { RunEvent } from '../../domain/run/events.ts';

/** Links a card to the one that it revises: of those handed back and not yet revised, the most alike. */
export function linkRevision(draft: Draft, events: readonly RunEvent[]): Draft {
  const cards = cardsOf(events);
  const revised = new Set(cards.map(({ card }) => card.revises));
  const [closest] = cards
    .filter(({ card, settlement }) => settlement?.decision?.action === HAND_BACK && !revised.has(card.id))
    .map(({ card }) => card)
    .filter(({ type, tool }) => type === draft.type && tool === draft.tool)
    .sort((a, b) => likeness(b, draft) - likeness(a, draft));
  return { ...draft, revises: closest?.id };
}

function likeness(a: Draft, b: Draft): number {
  const partsOf = ({ call, metadata, title }: Draft): Record<string, unknown> =>
    Object(call?.input ?? { ...metadata, title });
  const theirs = partsOf(b);
  return Object.entries(partsOf(a)).filter(([name, value]) => isDeepStrictEqual(theirs[name], value)).length;
}
