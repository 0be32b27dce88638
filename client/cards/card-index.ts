import { EventEmitter } from 'node:events';
import type { CardHeader, CardStatus, CardSummary, CardUpdate, Settlement } from '../../domain/cards/card.ts';
import { type CardFilter, type CardPage, type CardTally, matcher, searchText } from '../../domain/cards/filter.ts';
import { inboxOrder, viewOf } from '../../domain/cards/view.ts';
import { UserError } from '../../domain/errors.ts';

interface Entry {
  header?: CardHeader;
  settlement?: Settlement;
  update?: CardUpdate;
  view?: CardSummary;
  /** The view's. Views differ in shape, which makes reading thousands of them slow. */
  status?: CardStatus;
  text?: string;
}

/** Cards in memory, because Temporal can neither sort them nor search within words. Facts may come in any order. */
export class CardIndex extends EventEmitter<{ change: [CardSummary] }> {
  /** What was over before this time is history, and learning it is no change. */
  newsSince = '';
  private readonly entries = new Map<string, Entry>();
  private readonly agents = new Set<string>();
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
      this.agents.add(header.agent);
      this.inOrder = false;
    }
    const isNews =
      entry.view?.status === 'pending' ||
      !settlement ||
      [settlement, update].some((fact) => fact && fact.at >= this.newsSince);
    entry.view = viewOf(header, settlement, update);
    entry.status = entry.view.status;
    entry.text = searchText(entry.view);
    if (isNews) this.emit('change', entry.view);
  }

  pendingIds(): string[] {
    return this.sorted.flatMap(({ view }) => (view?.status === 'pending' ? view.id : []));
  }

  page(filter: CardFilter, limit: number, cursor?: string): CardPage {
    if (!this.inOrder) this.sorted.sort((a, b) => inboxOrder(a.view as CardSummary, b.view as CardSummary));
    this.inOrder = true;
    const matching = this.matching(filter).map(({ view }) => view as CardSummary);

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

  tally(filter: Omit<CardFilter, 'status'>): CardTally {
    const counts = { pending: 0, handled: 0, dismissed: 0, expired: 0 };
    for (const { status } of this.matching(filter)) counts[status as CardStatus]++;
    return { counts, agents: [...this.agents].sort() };
  }

  private matching({ status, ...rest }: CardFilter): Entry[] {
    const matches = matcher(rest);
    return this.sorted.filter(
      (entry) => (!status || entry.status === status) && matches(entry.view as CardSummary, entry.text),
    );
  }
}
