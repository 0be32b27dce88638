import { type CallResult, type EventOf, eventsOf, type RunEvent, STEP_NAMES } from './events.ts';

export interface ToolUse {
  tool: string;
  input: unknown;
}

/** A call that could change something, and its result if one came. */
export type LedgerEntry = EventOf<'call_started'> & { result?: CallResult };

export function ledgerOf(events: readonly RunEvent[]): LedgerEntry[] {
  const results = new Map(eventsOf(events, 'call_finished').map(({ call, ok, output }) => [call, { ok, output }]));
  return eventsOf(events, 'call_started')
    .filter((started) => started.changes)
    .map((started) => ({ ...started, result: results.get(started.call) }));
}

/** All that has happened in later turns belongs to attempts at the step that is under way. */
export function lastFinishedTurn(events: readonly RunEvent[]): number {
  return eventsOf(events, ...STEP_NAMES).at(-1)?.turn ?? 0;
}

export function hasReached(events: readonly RunEvent[], turn: number): boolean {
  return eventsOf(events, 'step_started').some((started) => started.turn >= turn);
}

/** Whether we make the call ourselves. A built-in tool can be run only by the engine. */
export function isMcpTool(tool: string): boolean {
  return tool.startsWith('mcp__');
}
