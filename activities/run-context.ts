import type { CardDesk } from './cards/desk.ts';
import type { Ledger } from './gateway/ledger.ts';
import type { Journal } from './state/journal.ts';
import type { Workbench } from './workbench.ts';

/** What the work of one run has to hand. */
export interface RunContext {
  bench: Workbench;
  journal: Journal;
  ledger: Ledger;
  desk: CardDesk;
  /** Ends the engine's turn. */
  stopTurn: AbortSignal;
  /** Ends the wait for tool calls that are still out. */
  abandonCalls: AbortSignal;
  /** While the step under way has a head start: what its tool calls must wait for. */
  untilAsked(): Promise<void> | undefined;
}
