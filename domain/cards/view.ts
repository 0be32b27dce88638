import { ASK_AGAIN, type CardHeader, type CardState, type CardUpdate, PRIORITIES, type Settlement } from './card.ts';

/** A card as it stands now. Its `actions` are those that can still be taken. */
export function viewOf<Made extends CardHeader>(card: Made, own?: Settlement, update?: CardUpdate): Made & CardState {
  const current = { ...card, description: update?.description ?? card.description };
  const settlement = update?.confirmed ?? own;
  if (!settlement) return { ...current, status: 'pending' };
  const { status, at: settledAt, decision } = settlement;
  const canAskAgain = status === 'expired' && card.tool !== undefined;
  const actions = canAskAgain ? [{ id: ASK_AGAIN, label: 'Ask again', style: 'primary' as const }] : [];
  const chosen = card.actions.find(({ id }) => id === decision?.action);
  const relay = card.remote && {
    sending: decision !== undefined && !update?.confirmed,
    unused: own?.decision?.id === decision?.id ? undefined : own?.decision,
  };
  return { ...current, actions, status, settledAt, decision, chosen, outcome: update?.outcome, ...relay };
}

/** The most urgent first, and then the newest. */
export function inboxOrder(a: CardHeader, b: CardHeader): number {
  const byPriority = PRIORITIES.indexOf(b.priority) - PRIORITIES.indexOf(a.priority);
  return byPriority || compare(b.createdAt, a.createdAt) || compare(a.id, b.id);
}

/** Folds case, width and Latin accents, for searching within words in any script. */
export function searchable(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toLowerCase();
}

/** What a search asks for: words or parts of words, all of which must be found. */
export function wordsOf(query: string): string[] {
  return searchable(query).split(/\s+/).filter(Boolean);
}

export function describeSettlement({ status, at, decision }: Omit<Settlement, 'card'>): string {
  if (decision) return `answered "${decision.action}" by ${decision.by} (${decision.via}) at ${decision.at}`;
  return status === 'expired' ? `expired at ${at}` : `closed without an answer at ${at}`;
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
