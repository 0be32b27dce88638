import { type CallResult, type EventOf, eventsOf, type RunEvent } from './events.ts';

/** A call that could change something, and its result if one came. */
export type LedgerEntry = EventOf<'call_started'> & { result?: CallResult };

export function ledgerOf(events: readonly RunEvent[]): LedgerEntry[] {
  const results = new Map(eventsOf(events, 'call_finished').map(({ call, ok, output }) => [call, { ok, output }]));
  return eventsOf(events, 'call_started')
    .filter((started) => started.changes)
    .map((started) => ({ ...started, result: results.get(started.call) }));
}

/** Meaningful only while no call is in flight. */
export function unknownOutcomes(events: readonly RunEvent[]): LedgerEntry[] {
  return ledgerOf(events).filter((entry) => !entry.result);
}
