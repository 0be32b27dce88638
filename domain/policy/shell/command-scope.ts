import { fold } from '../places.ts';
import type { Scope } from '../types.ts';
import { matchesPieces, matchesWildcard } from '../wildcard.ts';
import { readLine } from './line.ts';
import { withXargsInput } from './runners.ts';
import { programName, type ShellWord, WILDCARD } from './word.ts';

/** Joins words so that `"git log"` is not taken for `git log`. No line that is judged has this character in it. */
const SEPARATOR = '\x01';

/** For these the second word says what is done, so a rule for the whole program would give away too much. */
const HAVE_SUBCOMMANDS = 'aws brew cargo docker gcloud gh git go kubectl npm npx pip pnpm terraform uv yarn'.split(' ');

export function commandScope(scope: string): Scope<ShellWord[]> {
  const takesMore = /[:\s]\*$/.test(scope);
  // Read as arguments, so that a rule may start with a reserved word such as `time`.
  const words = readLine(`: ${takesMore ? scope.slice(0, -2) : scope}`).commands[0]?.slice(1) ?? [];
  // Only an unquoted * is a wildcard in a rule: `find -name '*.md'` is meant exactly.
  const exact = words.map((word) => (word.shape && !/[?[]/.test(word.value) ? word.shape : word.value)).join(SEPARATOR);
  // `npm run test:*` reads as covering `npm run test:unit`, so it does.
  const takesSuffix = scope.endsWith(':*') && words.length > 1;
  const endings = ['', ...(takesMore ? [SEPARATOR + WILDCARD] : []), ...(takesSuffix ? [`:${WILDCARD}`] : [])];

  const permits = (command: ShellWord[]): boolean => {
    const text = command.map((word) => word.value).join(SEPARATOR);
    return endings.some((ending) => matchesPieces((exact + ending).split(WILDCARD), text));
  };
  return { permits, gates: (command) => permits(command) || mayAmountTo(words, withXargsInput(command)) };
}

/** The rule to suggest for a command. */
export function ruleFor(command: ShellWord[]): string {
  const [name = '', second = ''] = command.map((word) => word.value);
  const quotedName = /^[\w./~+@:[-]+$/.test(name) ? name : `'${name.replaceAll("'", `'\\''`)}'`;
  const hasSubcommand = HAVE_SUBCOMMANDS.includes(name) && /^[a-z][\w-]*$/.test(second);
  return `Bash(${quotedName}${hasSubcommand ? ` ${second}` : ''}:*)`;
}

/** The rule's program stands anywhere in the command, and each of its other words somewhere after that. */
function mayAmountTo([program, ...wanted]: ShellWord[], command: ShellWord[]): boolean {
  if (!program) return false;
  const start = command.findIndex((word) => matchesWildcard(programName(program), programName(word)));
  const args = command.slice(start + 1);
  return start !== -1 && wanted.every((word) => mayHold(args, word.value));
}

function mayHold(args: ShellWord[], wanted: string): boolean {
  // -rf is also -fr and -r -f.
  const letters = args.flatMap(({ value }) => (/^-[a-z]+$/i.test(value) ? [...value] : []));
  if (/^-[a-z]+$/i.test(wanted) && [...wanted].every((letter) => letters.includes(letter))) return true;

  return args.some(({ value, shape }) => {
    if (shape === undefined) return true;
    if (shape !== value) return wanted.includes('*') || matchesPieces(fold(shape).split(WILDCARD), fold(wanted));
    return ['', ':*', '=*'].some((ending) => matchesWildcard(fold(wanted) + ending, fold(value)));
  });
}
