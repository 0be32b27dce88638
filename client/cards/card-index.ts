import { EventEmitter } from 'node:events';
import type { CardHeader, CardStatus, CardSummary, CardType, CardUpdate, Settlement } from '../../domain/cards/card.ts';
import { inboxOrder, searchable, viewOf } from '../../domain/cards/view.ts';
import { UserError } from '../../domain/errors.ts';

export interface CardFilter {
  status?: CardStatus;
  type?: CardType;
  agent?: string;
  /** Words or parts of words, all of which must be in the title or the description. */
  q?: string;
}

export interface CardPage {
  cards: CardSummary[];
  /** How many cards match, on all pages. */
  total: number;
  /** The cursor of the next page, if there is one. */
  next?: string;
}

interface Entry {
  header?: CardHeader;
  settlement?: Settlement;
  update?: CardUpdate;
  view?: CardSummary;
  text?: string;
}

/** Cards in memory, because Temporal can neither sort them nor search within words. Facts may come in any order. */
export class CardIndex extends EventEmitter<{ change: [CardSummary] }> {
  private readonly entries = new Map<string, Entry>();
  private sorted: Entry[] = [];
  private inOrder = true;

  /** A settled card stays settled, and only a newer update replaces another. */
  learn(id: string, facts: Pick<Entry, 'header' | 'settlement' | 'update'>): void {
    const entry = this.entries.get(id) ?? {};
    this.entries.set(id, entry);
    const header = entry.header ?? facts.header;
    const settlement = entry.settlement ?? facts.settlement;
    const update = facts.update && facts.update.at > (entry.update?.at ?? '') ? facts.update : entry.update;
    if (header === entry.header && settlement === entry.settlement && update === entry.update) return;
    Object.assign(entry, { header, settlement, update });
    if (!header) return;

    if (!entry.view) {
      this.sorted.push(entry);
      this.inOrder = false;
    }
    entry.view = viewOf(header, settlement, update);
    entry.text = searchable(`${entry.view.title}\n${entry.view.description}`);
    this.emit('change', entry.view);
  }

  pendingIds(): string[] {
    return this.sorted.flatMap(({ view }) => (view?.status === 'pending' ? view.id : []));
  }

  page({ status, type, agent, q = '' }: CardFilter, limit: number, cursor?: string): CardPage {
    if (!this.inOrder) this.sorted.sort((a, b) => inboxOrder(a.view as CardSummary, b.view as CardSummary));
    this.inOrder = true;
    const words = searchable(q).split(/\s+/).filter(Boolean);
    const matching: CardSummary[] = [];
    for (const { view, text = '' } of this.sorted) {
      if (!view || (status && view.status !== status) || (type && view.type !== type)) continue;
      if ((!agent || view.agent === agent) && words.every((word) => text.includes(word))) matching.push(view);
    }

    // By place in the order and not by count, so that answering the cards of one page skips none of the next.
    const last = cursor === undefined ? undefined : this.entries.get(cursor)?.view;
    if (cursor !== undefined && !last) throw new UserError('cursor: give the "next" of the page before.');
    const rest = last ? matching.filter((card) => inboxOrder(card, last) > 0) : matching;
    return {
      cards: rest.slice(0, limit),
      total: matching.length,
      next: rest.length > limit ? rest[limit - 1]?.id : undefined,
    };
  }
}
