import type { CallOutcome, Card, Settlement } from '../cards/card.ts';

export type StepName = 'plan' | 'act' | 'check' | 'reflect';
export type Outcome = 'done' | 'partial' | 'failed' | 'cancelled';

export interface Run {
  id: string;
  status: Outcome;
  /** The last act's reply, or the reason if there was none. */
  result: string;
  /** Why the run is not `done`. */
  reason?: string;
  source: string;
  conversation: string | null;
  /** Null when the engine reported no cost. */
  costUsd: number | null;
  ms: number;
}

export interface Usage {
  costUsd: number | null;
  tokens: number;
}

export interface CallResult {
  ok: boolean;
  output: string;
}

export interface RunRequest {
  input: string;
  source: string;
  conversation: string | null;
  /** The caller token that started the run. It may read this run, and its conversations are its own. */
  caller?: string;
  retryOf?: string;
  /** The sender's own id for the input, where its protocol has one. */
  messageId?: string;
  /** Someone at a terminal will answer the run's cards, or has asked it to wait for them. */
  attended?: boolean;
  askAgain?: string;
}

/** All that happens in a run. `turn` numbers the run's steps from 1 and stays the same when a step is retried. */
export type RunEventBody =
  | ({ type: 'start' } & RunRequest)
  | { type: 'step_started'; step: StepName; turn: number }
  | { type: 'spent'; usage: Usage }
  | { type: 'session'; session: string }
  | { type: StepName; turn: number; text: string; usage: Usage; told?: string[] }
  | { type: 'error'; turn: number; kind: string; text: string; usage?: Usage; produced?: string }
  | {
      type: 'call_started';
      call: string;
      turn: number;
      tool: string;
      input: unknown;
      changes: boolean;
      card?: string;
      grant?: string;
      /** In a test, why the call was not run. */
      standIn?: 'canned' | 'recorded';
    }
  | ({ type: 'call_finished'; call: string; tool: string } & CallResult)
  | { type: 'call_replayed'; call: string; tool: string }
  | { type: 'call_refused'; tool: string; input: unknown; reason: string; card?: string }
  | { type: 'card_opened'; turn: number; key: string; card: Card }
  | { type: 'card_delivered'; card: string }
  | ({ type: 'card_settled' } & Settlement)
  | ({ type: 'card_outcome'; card: string } & CallOutcome)
  | { type: 'waiting'; turn: number }
  | { type: 'evaluated'; deliverableId: string; content: string; pass: boolean | null; reasons: string; usage: Usage }
  | { type: 'grant_made'; grant: string; tool: string; until: string; by: string }
  | { type: 'grant_revoked'; grant: string; by: string }
  | { type: 'ceo_thinking' | 'plan_proposed'; text: string }
  | { type: 'plan_execution_started' | 'plan_execution_finished' }
  | { type: 'cancel_requested'; by: string }
  | ({ type: 'end' } & Run);

export type RunEvent = RunEventBody & { t: string };
export type EventOf<Type extends RunEvent['type']> = RunEvent & { type: Type };

export function eventsOf<Type extends RunEvent['type']>(
  events: readonly RunEvent[],
  ...types: Type[]
): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => types.includes(event.type as Type));
}

export const STEP_NAMES: readonly StepName[] = ['plan', 'act', 'check', 'reflect'];
export const MAX_INPUT_BYTES = 2 * 1024 * 1024;
