import type { CommandArgument, WordPart } from 'unbash';

/** Stands for a wildcard in a word's `shape`. No line that is judged has this character in it. */
export const WILDCARD = '\0';

export type ShellWord = {
  /** As it stands in the line. */
  text: string;
  /** With quotes removed. */
  value: string;
  /** The value with `WILDCARD` for each glob, or undefined if only running the line would tell what the word is. */
  shape: string | undefined;
};

export const UNKNOWN_WORD: ShellWord = { text: '', value: '', shape: undefined };

export function readWord(word: CommandArgument): ShellWord {
  if (word.type === 'Assignment') return { text: word.text, value: word.text, shape: undefined };
  const { text, value, parts } = word;
  // ~name, ~+ and ~- depend on the machine and on the shell's state.
  if (/^~[^/]/.test(text)) return { text, value, shape: undefined };
  return { text, value, shape: parts ? shapeOf(parts) : value };
}

export function isLiteral(word: ShellWord): boolean {
  return word.shape === word.value;
}

/** The word as a path for `locate`, which expands `~` whether or not it was quoted. */
export function asPath(word: ShellWord, path: string = word.value): string {
  return path.startsWith('~') && !word.text.startsWith('~') ? `./${path}` : path;
}

export function programName(word: ShellWord): string {
  return word.value.slice(word.value.lastIndexOf('/') + 1).toLowerCase();
}

function shapeOf(parts: readonly WordPart[]): string | undefined {
  const shapes = parts.map((part) => {
    if (part.type === 'Literal' || part.type === 'SingleQuoted') return part.value;
    if (part.type === 'DoubleQuoted') return shapeOf(part.parts);
    return part.type === 'Glob' && shapeOf(part.parts ?? []) !== undefined ? WILDCARD : undefined;
  });
  return shapes.includes(undefined) ? undefined : shapes.join('');
}
