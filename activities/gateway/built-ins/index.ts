import type { BuiltIn } from './built-in.ts';
import { edit, read, write } from './files.ts';
import { glob, grep } from './search.ts';
import { bash } from './shell.ts';

/** Stand-ins for an engine's own file and shell tools, under the names and inputs that rules and cards know. */
export const SERVED_BUILT_INS = new Map<string, BuiltIn>(
  Object.entries({ Read: read, Grep: grep, Glob: glob, Edit: edit, Write: write, Bash: bash }),
);
