import { RUN_AGAIN } from '../cards/call-cards.ts';
import { APPROVE, type CallOutcome, type Card, isBlocking, type Settlement } from '../cards/card.ts';
import { clip } from '../text.ts';
import { eventsOf, type RunEvent, STEP_NAMES } from './events.ts';
import { isMcpTool, type LedgerEntry, ledgerOf, type ToolUse } from './ledger.ts';

const OUTCOME_DETAIL = 2000;

/** A card as its run's log knows it. */
export interface RunCard {
  card: Card;
  turn: number;
  /** The same for cards that say the same. */
  key: string;
  delivered: boolean;
  settlement?: Settlement;
  /** The call that the owner's answer permits, once. */
  permits?: ToolUse;
  /** That call, once it has been made. */
  made?: LedgerEntry;
  /** That call is known to have been cut off, and is not merely still out. */
  lost?: boolean;
  /** Why that call could not be made. */
  refusal?: string;
  /** The outcome that the Inbox has been given. */
  published?: CallOutcome;
  /** The agent has finished a turn knowing how the card was settled. */
  told: boolean;
}

export function cardsOf(events: readonly RunEvent[]): RunCard[] {
  const cards = new Map<string | undefined, RunCard>();
  const set = (id: string | undefined, known: Partial<RunCard>): void => void Object.assign(cards.get(id) ?? {}, known);
  for (const { card, turn, key } of eventsOf(events, 'card_opened'))
    cards.set(card.id, { card, turn, key, delivered: false, told: false });
  if (cards.size === 0) return [];

  const ledger = ledgerOf(events);
  for (const event of events) {
    if (event.type === 'card_delivered') set(event.card, { delivered: true });
    if (event.type === 'card_settled') set(event.card, { settlement: event });
    if (event.type === 'card_outcome') set(event.card, { published: event });
    if (event.type === 'call_refused') set(event.card, { refusal: event.reason });
  }
  for (const { told = [] } of eventsOf(events, ...STEP_NAMES)) for (const id of told) set(id, { told: true });
  const cutOff = new Set([...cards.values()].map(({ card }) => card.cutOff?.call));
  for (const entry of ledger) set(entry.card, { made: entry, lost: cutOff.has(entry.call) });
  return [...cards.values()].map((known) => ({ ...known, permits: permittedCall(known, ledger) }));
}

/** The blocking cards that the agent has yet to hear the end of. */
export function untoldCards(events: readonly RunEvent[]): RunCard[] {
  return cardsOf(events).filter(({ card, told }) => isBlocking(card) && !told);
}

/** The run has given up its engine, and some card still lacks an answer. */
export function isWaiting(events: readonly RunEvent[]): boolean {
  const parked = eventsOf(events, 'waiting', 'step_started', 'cancel_requested', 'end').at(-1)?.type === 'waiting';
  return parked && untoldCards(events).some(({ settlement }) => !settlement);
}

/** What came of the call that a card permits. Undefined while that is still open. `over` says that the run is ending. */
export function outcomeOf({ permits, made, lost, refusal, told }: RunCard, over: boolean): CallOutcome | undefined {
  if (!permits) return undefined;
  if (made?.result)
    return { status: made.result.ok ? 'worked' : 'failed', detail: clip(made.result.output, OUTCOME_DETAIL) };
  if (made) return lost || over ? { status: 'unknown', detail: 'The call was cut off before it answered.' } : undefined;
  if (refusal) return { status: 'not_run', detail: refusal };
  if (over) return { status: 'not_run', detail: 'The run ended first.' };
  return told && !isMcpTool(permits.tool)
    ? { status: 'not_run', detail: 'The agent did not make the call.' }
    : undefined;
}

function permittedCall({ card, settlement }: RunCard, ledger: LedgerEntry[]): ToolUse | undefined {
  const decision = settlement?.decision;
  if (card.tool && card.call && decision?.action === APPROVE)
    return { tool: card.tool, input: decision.input ?? card.call.input };
  const cutOff = decision?.action === RUN_AGAIN ? ledger.find(({ call }) => call === card.cutOff?.call) : undefined;
  return cutOff && { tool: cutOff.tool, input: cutOff.input };
}

/** The card is settled, and any call that it fell to us to make has ended. */
export function isOver({ settlement, permits, made, refusal }: RunCard): boolean {
  const ours = permits !== undefined && isMcpTool(permits.tool);
  return settlement !== undefined && (!ours || made?.result !== undefined || refusal !== undefined);
}
