import { forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { isLiteral, readWord, type ShellWord } from './word.ts';

const MAX_LENGTH = 100_000;
const MAX_WORDS = 1000;
const MAX_NESTING = 16;

export type FileRedirect = { kind: 'read' | 'write'; target: ShellWord };

/** All that a line holds, at any depth. */
export type ShellLine = {
  commands: ShellWord[][];
  redirects: FileRedirect[];
  words: ShellWord[];
  /** Bash may run something in it that is not among `commands`. */
  mayHideCommands: boolean;
  /** The first thing in it whose effect cannot be read off the line, as words for a message. */
  uncheckable: string | undefined;
};

/** Syntax that only arranges other things. What is not listed here or handled in `record` is uncheckable. */
const PLAIN_SYNTAX = new Set(
  `Statement AndOr Pipeline Negation Time CompoundList Subshell BraceGroup If Elif Redirected FileDescriptor
  HereString HereDocDelimiter HereDocBody Literal SingleQuoted DoubleQuoted Glob`.split(/\s+/),
);

/** Throws if the line is over a limit. */
export function readLine(source: string): ShellLine {
  if (source.length > MAX_LENGTH) throw new Error(`a shell line may have up to ${MAX_LENGTH} characters.`);
  if (/[^\P{Cc}\t\n\r]/u.test(source)) throw new Error('a shell line may not hold control characters.');

  const line: ShellLine = { commands: [], redirects: [], words: [], mayHideCommands: false, uncheckable: undefined };
  const visit = (node: SyntaxNode, nesting: number): void => {
    if (nesting > MAX_NESTING) throw new Error(`a shell line may nest up to ${MAX_NESTING} levels deep.`);
    const uncheckable = record(line, node);
    line.uncheckable ??= uncheckable;
    if (line.words.length > MAX_WORDS) throw new Error(`a shell line may have up to ${MAX_WORDS} words.`);
    forEachChild(node, (child) => visit(child, nesting + (child.type === 'Statement' ? 1 : 0)));
  };
  visit(parse(source), 0);
  return line;
}

/** Returns what makes the node uncheckable, if anything does. */
function record(line: ShellLine, node: SyntaxNode): string | undefined {
  switch (node.type) {
    case 'Script':
      line.mayHideCommands ||= Boolean(node.errors?.length);
      return node.errors?.[0] && `a syntax error (${node.errors[0].message})`;
    case 'Command': {
      if (!node.name) return node.redirects.length > 0 ? 'a redirection without a command' : undefined;
      const words = [node.name, ...node.args].map(readWord);
      line.commands.push(words);
      return uncheckableCommand(words);
    }
    case 'Word': {
      const word = readWord(node);
      line.words.push(word);
      // Bash joins continued lines before it reads an expansion, and the parser does not.
      line.mayHideCommands ||= word.text.includes('\\\n') && /\$[{\\]/.test(word.text);
      return word.shape === undefined ? `the expansion in ${word.text.slice(0, 80)}` : undefined;
    }
    case 'Redirect':
      return recordRedirect(line, node);
    case 'HereDoc':
      return node.delimiter?.quoted || !/[$`\\]/.test(node.body.text) ? undefined : 'an unquoted here-document';
    case 'Assignment':
      // The parser does not look inside the brackets of a=(…)b, and Bash does.
      line.mayHideCommands ||= node.value?.type === 'Word' && node.value.text.startsWith('(');
      return `the assignment to ${node.name}`;
    case 'FileDescriptorVariable':
      return `the assignment to ${node.name}`;
    case 'Function':
      return 'a function';
    case 'For':
    case 'ArithmeticFor':
    case 'While':
      return 'a loop';
    default:
      return PLAIN_SYNTAX.has(node.type) ? undefined : 'shell syntax other than plain commands';
  }
}

function uncheckableCommand([name, ...args]: ShellWord[]): string | undefined {
  if (name?.shape !== undefined && !isLiteral(name)) return 'a wildcard in the name of a command';
  // With -v these take the name of a variable, and bash runs any substitution in its subscript, quoted or not.
  const takesVariable = ['printf', 'test', '['].includes(name?.value ?? '');
  return takesVariable && args.some((arg) => arg.value.startsWith('-v')) ? `${name?.value} -v` : undefined;
}

function recordRedirect(line: ShellLine, { operator, target: word }: Redirect): string | undefined {
  if (!word) return 'a redirection without a file';
  const target = readWord(word);
  const isDuplication = operator.endsWith('&') && /^(\d+-?|-)$/.test(target.value);
  if (isDuplication || target.value === '/dev/null') return undefined;

  if (operator.includes('<')) line.redirects.push({ kind: 'read', target });
  if (operator.includes('>')) line.redirects.push({ kind: 'write', target });
  // Bash expands the file after >& a second time, so quotes do not make it literal.
  if (operator.endsWith('&')) {
    line.mayHideCommands ||= /[$`(]/.test(target.value);
    return `a file after ${operator}`;
  }
  return target.shape === undefined || isLiteral(target) ? undefined : 'a wildcard in a redirection';
}
