import type * as z from 'zod';
import type { Lock } from '../../../client/os/lock.ts';
import type { Places } from '../../../domain/policy/types.ts';
import { clip } from '../../../domain/text.ts';

export const LONGEST_OUTPUT = 50_000;

export interface BuiltIn<Input = unknown> {
  description: string;
  input: z.ZodType<Input>;
  readOnly: boolean;
  /** Called only once the policy has permitted the call. What it throws is the call's result. */
  run(input: Input, setting: Setting): Promise<string>;
}

export interface Setting {
  /** The path that the policy judged, with links resolved. For a command, the workdir. */
  target: string;
  places: Places;
  env: Record<string, string>;
  holding: Lock;
  signal: AbortSignal;
}

export function builtIn<Input>(tool: BuiltIn<Input>): BuiltIn<Input> {
  return tool;
}

export function withinLimit(output: string, advice: string): string {
  const note = `\n[Cut off here. ${advice}]`;
  return output.length > LONGEST_OUTPUT ? clip(output, LONGEST_OUTPUT - note.length) + note : output;
}
