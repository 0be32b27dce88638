import type { CommonWorkflowOptions } from '@temporalio/common';
import { briefMisleads } from './brief.ts';
import { holdsHidden } from './hidden.ts';

export const CARD_WORKFLOW = 'card';
export const CARD_UPDATE_WORKFLOW = 'cardUpdate';
/** Every process that hosts an agent polls it, so cards take answers and expire while their own agent is down. */
export const CARDS_QUEUE = 'cards';
export const DECIDE_SIGNAL = 'decide';

export const BLOCKING_TYPES = ['approval_needed', 'decision_required', 'manual_task'] as const;
export const CARD_TYPES = [...BLOCKING_TYPES, 'report_ready', 'error_alert', 'milestone_reached', 'info'] as const;
export const PRIORITIES = ['low', 'medium', 'high', 'urgent'] as const;
export const CARD_STATUSES = ['pending', 'handled', 'dismissed', 'expired'] as const;

export type CardType = (typeof CARD_TYPES)[number];
export type Priority = (typeof PRIORITIES)[number];
export type CardStatus = (typeof CARD_STATUSES)[number];

export interface Action {
  id: string;
  label: string;
  style: 'primary' | 'secondary' | 'danger';
}

export interface Field {
  name: string;
  label: string;
  type: 'text' | 'textarea' | 'number' | 'boolean' | 'date' | 'select';
  required: boolean;
  choices?: string[];
}

export interface Choice {
  id: string;
  label: string;
  description?: string;
}

export interface Attachment {
  name: string;
  bytes: number;
  sha256: string;
}

/** What a list shows. It is the card workflow's memo, so listing needs no worker. */
export interface CardHeader {
  id: string;
  agent: string;
  role: string;
  /** Absent when the card is about the agent as a whole. */
  run?: string;
  type: CardType;
  priority: Priority;
  title: string;
  description: string;
  createdAt: string;
  expiresAt?: string;
  actions: Action[];
  /** The tool, if this is a request to call one. */
  tool?: string;
  /** The card that this one replaces: it was handed back, or had expired. */
  revises?: string;
  /** Why a list is not enough to say yes to it: it has a form, or its call has hidden characters or is too long. */
  mustOpen?: 'form' | 'hidden' | 'long';
  /** Set on a manager's copy of the card of an agent that reports in. */
  remote?: {
    /** Its agent understands no edit and no grant. */
    yesOrNo?: boolean;
    /** Why its agent could not use the last answer, and so asks once more. */
    refusal?: string;
  };
}

export interface CardBody {
  reportContent?: string;
  inputs?: Field[];
  options?: Choice[];
  attachments?: Attachment[];
  metadata?: Record<string, unknown>;
  /** With `tool`: the whole input, the schema that an edit must fit, and the rules that gate the call. */
  call?: { input: unknown; inputSchema: object; rules: string[] };
  /** A call that began and never ended. */
  cutOff?: { call: string; tool: string; input: unknown };
  evaluation?: { pass: true; reasons: string };
}

export type Card = CardHeader & CardBody;

export interface Answer {
  action: string;
  note?: string;
  option?: string;
  values?: Record<string, string | number | boolean>;
  /** The owner's edit of a call's arguments. */
  input?: Record<string, unknown>;
  /** Also allow calls like this one, for a while. `matching` names arguments that must be the same. */
  grant?: { ms: number; matching: string[] };
}

export interface Decision extends Answer {
  /** Names its card, so that it cannot be replayed at another. */
  card: string;
  /** Tells its sender whether it won. */
  id: string;
  by: string;
  via: string;
  at: string;
}

export interface Settlement {
  card: string;
  status: Exclude<CardStatus, 'pending'>;
  at: string;
  /** Absent when nobody answered: the card expired, or was closed from outside. */
  decision?: Decision;
}

export interface CallOutcome {
  status: 'worked' | 'failed' | 'not_run' | 'unknown';
  detail: string;
}

/** What is learnt about a card after it was made. The latest update replaces earlier ones. */
export interface CardUpdate {
  card: string;
  at: string;
  outcome?: CallOutcome;
  description?: string;
  /** For a copy: how its agent's own card was settled, which is what counts. */
  confirmed?: Settlement;
}

export interface CardState {
  status: CardStatus;
  settledAt?: string;
  decision?: Decision;
  /** The button that was pressed. */
  chosen?: Action;
  outcome?: CallOutcome;
  /** For a copy: it has been answered here, and its agent has yet to confirm that. */
  sending?: boolean;
  /** For a copy: the answer that was given here, and did not win there. */
  unused?: Decision;
}

export type CardSummary = CardHeader & CardState;
export type CardView = Card & CardState;

export const APPROVE = 'approve';
export const HAND_BACK = 'changes';
export const DISMISS = 'dismiss';
export const ASK_AGAIN = 'ask_again';

export const APPROVAL_ACTIONS: Action[] = [
  { id: APPROVE, label: 'Approve', style: 'primary' },
  { id: HAND_BACK, label: 'Needs changes', style: 'secondary' },
  { id: 'deny', label: 'Deny', style: 'danger' },
];

export function isBlocking({ type }: { type: CardType }): boolean {
  return BLOCKING_TYPES.some((blocking) => blocking === type);
}

export function cardWorkflowOptions(
  card: Card,
): CommonWorkflowOptions & { workflowId: string; taskQueue: string; args: [Card] } {
  return {
    workflowId: card.id,
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    taskQueue: CARDS_QUEUE,
    workflowTaskTimeout: '5s',
    memo: { header: headerOf(card) },
    staticSummary: card.title,
    args: [card],
  };
}

function headerOf(card: Card): CardHeader {
  const { id, agent, role, run, type, priority, title, description, createdAt, expiresAt, actions, tool, revises } =
    card;
  const shown = { id, agent, role, run, type, priority, title, description, createdAt, expiresAt, actions, tool };
  return { ...shown, revises, remote: card.remote, mustOpen: reasonToOpen(card) };
}

function reasonToOpen({ options, inputs, call }: CardBody): CardHeader['mustOpen'] {
  if (options || inputs?.length) return 'form';
  if (holdsHidden(call?.input)) return 'hidden';
  return briefMisleads(call?.input) ? 'long' : undefined;
}

/** Saying no, or handing a card back, does not take a filled-in form. */
export function declines({ id, style }: Action): boolean {
  return id === DISMISS || id === HAND_BACK || style === 'danger';
}

/** A card that was cancelled or terminated is a no, as a dismissed one is. */
export function closedFromOutside(card: string, at: Date): Settlement {
  return { card, status: 'dismissed', at: at.toISOString() };
}
