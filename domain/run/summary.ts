import { dollars } from '../text.ts';
import type { Ending } from './activities.ts';
import { isWaiting } from './cards.ts';
import { type EventOf, eventsOf, type Outcome, type Run, type RunEvent, type RunRequest } from './events.ts';
import { sumOfCosts } from './usage.ts';

export type RunStatus = Outcome | 'queued' | 'running' | 'waiting';

export interface RunSummary {
  id: string;
  startedAt: string;
  source: string;
  conversation: string | null;
  input: string;
  status: RunStatus;
  result: string | null;
  reason?: string;
  costUsd: number | null;
}

export type RunHistory = readonly [EventOf<'start'>, ...RunEvent[]];

export function summarize(id: string, history: RunHistory): RunSummary {
  const [{ t: startedAt, source, conversation, input }] = history;
  const known = { id, startedAt, source, conversation, input };
  const end = endOf(history);
  if (end) return { ...known, status: end.status, result: end.result, reason: end.reason, costUsd: end.costUsd };
  return { ...known, status: openStatus(history), result: null, costUsd: costOf(history) };
}

export function conclude(id: string, history: RunHistory, { status, reason }: Ending, now: number): Run {
  const [{ t, source, conversation }] = history;
  const result = producedBy(history) ?? reason ?? '';
  const ms = Math.max(0, now - Date.parse(t));
  return { id, status, result, reason, source, conversation, costUsd: costOf(history), ms };
}

export function endOf(events: readonly RunEvent[]): Run | undefined {
  const [end] = eventsOf(events, 'end');
  if (!end) return undefined;
  const { type: _type, t: _t, ...run } = end;
  return run;
}

export function hasBegun(events: readonly RunEvent[]): boolean {
  return events.some((event) => event.type === 'step_started');
}

export function endingOf(events: readonly RunEvent[]): Ending | undefined {
  const end = endOf(events);
  return end && { status: end.status, reason: end.reason };
}

export function wasCancelled(events: readonly RunEvent[]): boolean {
  return events.some((event) => event.type === 'cancel_requested');
}

/** Failed attempts count too: they were paid for. */
export function costOf(events: readonly RunEvent[]): number | null {
  const costs = events.flatMap((event) => ('usage' in event ? (event.usage?.costUsd ?? []) : []));
  return costs.length ? sumOfCosts(costs) : null;
}

export function overBudget(spent: number): string {
  return `The run spent ${dollars(spent)}, which uses up its budget. Raise loop.budgetUsd to let it go further.`;
}

/** Runs with the same thread share an engine session, and so go one at a time. */
export function threadOf({ caller, conversation }: RunRequest): string | undefined {
  return conversation === null ? undefined : JSON.stringify([caller ?? null, conversation]);
}

function openStatus(history: RunHistory): RunStatus {
  if (isWaiting(history)) return 'waiting';
  return hasBegun(history) ? 'running' : 'queued';
}

function producedBy(events: readonly RunEvent[]): string | undefined {
  return (
    eventsOf(events, 'act').at(-1)?.text ?? eventsOf(events, 'error').findLast((error) => error.produced)?.produced
  );
}
