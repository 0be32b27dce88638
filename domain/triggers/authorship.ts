// No file system says who changed a file. So a change is the agent's if it fell within one of its calls that named it.
import { posix } from 'node:path';
import { valueAt } from '../agent/data.ts';
import type { RunEvent } from '../run/events.ts';
import { type LedgerEntry, ledgerOf } from '../run/ledger.ts';

/** The kernel stamps files from a clock that lags by up to a tick. */
export const STAMP_LAG_MS = 20;

export interface TimedCall extends LedgerEntry {
  from: number;
  /** Infinity while the call runs. */
  to: number;
}

export interface Change {
  /** A real path. */
  path: string;
  at: number;
}

/** `unsure`: a command or tool that could have written it was running. `undecided`: that one is running still. */
export type Author = 'agent' | 'other' | 'unsure' | 'undecided';

/** `locate` gives the real paths that a path in a call may lead to. */
export function authorOf(change: Change, calls: readonly TimedCall[], locate: (path: string) => string[]): Author {
  const during = calls.filter(({ from, to }) => from - STAMP_LAG_MS <= change.at && change.at <= to + 1);
  if (during.some((call) => namesFile(call, change.path, locate))) return 'agent';
  const suspects = during.filter((call) => !isFileTool(call));
  if (suspects.length === 0) return 'other';
  return suspects.some(({ to }) => to === Number.POSITIVE_INFINITY) ? 'undecided' : 'unsure';
}

/** A run's calls that could change something. One that was cut off lasted until the run next said anything else. */
export function timedCalls(events: readonly RunEvent[]): TimedCall[] {
  return ledgerOf(events).map((entry) => {
    const end = events.find((event) =>
      entry.result
        ? event.type === 'call_finished' && event.call === entry.call
        : event.t > entry.t && !event.type.startsWith('call_'),
    );
    return { ...entry, from: Date.parse(entry.t), to: end ? Date.parse(end.t) : Number.POSITIVE_INFINITY };
  });
}

function isFileTool({ tool }: TimedCall): boolean {
  return ['Write', 'Edit', 'NotebookEdit'].includes(tool);
}

function namesFile(call: TimedCall, path: string, locate: (path: string) => string[]): boolean {
  if (isFileTool(call)) {
    const written = valueAt(call.input, ['file_path']) ?? valueAt(call.input, ['notebook_path']);
    return locate(String(written).trim()).includes(path);
  }
  // A command's output is left out: `ls` names every file, whoever put it there.
  const texts =
    call.tool === 'Bash'
      ? [String(valueAt(call.input, ['command'])).replaceAll('\\ ', ' ')]
      : [...stringsIn(call.input), call.result?.output ?? ''];
  const name = RegExp.escape(posix.basename(path));
  const asWholeName = new RegExp(`(?<![\\p{L}\\p{N}_.-])${name}(?!\\.?[\\p{L}\\p{N}_/-])`, 'u');
  return texts.some((text) => asWholeName.test(text));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
