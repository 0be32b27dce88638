import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { CallResult, EventOf } from '../../domain/run/events.ts';
import { type LedgerEntry, ledgerOf, type ToolUse } from '../../domain/run/ledger.ts';
import { clip } from '../../domain/text.ts';
import type { Journal } from '../state/journal.ts';

const REPLAYABLE_OUTPUT = 100_000;
const SHOWN_OUTPUT = 2000;

export type NewCall = Omit<EventOf<'call_started'>, 't' | 'type' | 'call'>;

export interface OpenCall {
  settle(result: CallResult): Promise<void>;
  /** No result will come. Does nothing after `settle`. */
  lose(): void;
}

/** A run's calls. Each is written down before it starts and after it ends. */
export class Ledger {
  private readonly inFlight = new Set<string>();
  private readonly journal: Journal;

  constructor(journal: Journal) {
    this.journal = journal;
  }

  get busy(): boolean {
    return this.inFlight.size > 0;
  }

  /** The call is in the journal by the time this returns, and on disk when it resolves. */
  async enter(entry: NewCall): Promise<OpenCall> {
    const { journal } = this;
    const call = randomBytes(6).toString('hex');
    const write = (entry.changes ? journal.commit : journal.note).bind(journal);
    const lose = (): void => void this.inFlight.delete(call);
    this.inFlight.add(call);
    await write({ type: 'call_started', call, ...entry }).catch((error) => {
      lose();
      throw error;
    });
    return {
      lose,
      settle({ ok, output }) {
        // Masked first, since a secret that is cut in two would no longer be recognised.
        const kept = clip(journal.mask(output), entry.changes ? REPLAYABLE_OUTPUT : SHOWN_OUTPUT);
        return write({ type: 'call_finished', call, tool: entry.tool, ok, output: kept }).finally(lose);
      },
    };
  }

  /** The calls that began and will never end. */
  unknownOutcomes(): LedgerEntry[] {
    return ledgerOf(this.journal.events).filter(({ call, result }) => !result && !this.inFlight.has(call));
  }
}

export function isSameCall(a: ToolUse, b: ToolUse): boolean {
  return a.tool === b.tool && isDeepStrictEqual(effectOf(a), effectOf(b));
}

/** A model words a command's description and time limit afresh each time. They are no part of what it does. */
export function effectOf({ tool, input }: ToolUse): unknown {
  return tool === 'Bash' ? (input as { command?: unknown }).command : input;
}
