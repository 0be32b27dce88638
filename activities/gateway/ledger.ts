import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { CallResult } from '../../domain/run/events.ts';
import { clip } from '../../domain/text.ts';
import type { Journal } from '../state/journal.ts';

const REPLAYABLE_OUTPUT = 100_000;
const SHOWN_OUTPUT = 2000;

export interface ToolUse {
  tool: string;
  input: unknown;
}

/** Writes a call down before it starts. The function returned writes down how it ended. */
export async function enterCall(
  journal: Journal,
  entry: ToolUse & { turn: number; changes: boolean },
): Promise<(result: CallResult) => Promise<void>> {
  const call = randomBytes(6).toString('hex');
  const write = (entry.changes ? journal.commit : journal.note).bind(journal);
  await write({ type: 'call_started', call, ...entry });
  return ({ ok, output }) => {
    // Masked first, since a secret that is cut in two would no longer be recognised.
    const kept = clip(journal.mask(output), entry.changes ? REPLAYABLE_OUTPUT : SHOWN_OUTPUT);
    return write({ type: 'call_finished', call, tool: entry.tool, ok, output: kept });
  };
}

export function isSameCall(a: ToolUse, b: ToolUse): boolean {
  return a.tool === b.tool && isDeepStrictEqual(effectOf(a), effectOf(b));
}

/** A model words a command's description and time limit afresh each time. They are no part of what it does. */
function effectOf({ tool, input }: ToolUse): unknown {
  return tool === 'Bash' ? (input as { command?: unknown }).command : input;
}
