import { type Document, isAlias, isMap, isScalar, isSeq, type LineCounter, visit, type YAMLError } from 'yaml';
import type { LocatedProblem } from './problems.ts';
import { COMMENT_ADVICE, findTypography, NO_BREAK_ADVICE } from './yaml-typography.ts';

/** The time that the patterns below take grows with the square of a line's length. */
const READ_OF_A_LINE = 500;

/** What keeps the text from being read as YAML, at most one problem a line. */
export function syntaxProblems(documents: readonly Document[], text: string, lines: LineCounter): LocatedProblem[] {
  const byLine = new Map<number, LocatedProblem>();
  const end = text.trimEnd().length;
  const report = (offset: number, explain: (source: string) => string): void => {
    const line = Math.max(1, lines.linePos(Math.min(offset, end)).line);
    if (byLine.has(line)) return;
    const source = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]).slice(0, READ_OF_A_LINE);
    byLine.set(line, { line, key: /^[\s"-]*([\w$-]+)"?:/.exec(source)?.[1] ?? '', message: explain(source) });
  };

  for (const document of documents) {
    // A warning means that something was dropped, such as the "!important" of an unquoted text.
    for (const error of [...document.errors, ...document.warnings]) {
      report(error.pos[0], (source) => `This is not valid YAML (${error.message}). ${advice(error, source)}`);
    }
    if (document.errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) continue;
    findBadAliases(document, (offset, message) => report(offset, () => message));
    findTypography(document, (offset, message) => report(offset, () => message));
  }
  return [...byLine.values()];
}

function advice({ code }: YAMLError, source: string): string {
  if (code === 'RESOURCE_EXHAUSTION') return 'Nest the values less deeply.';
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(source)) return 'Indent with spaces, not tabs.';
  if (source.includes('\u00a0')) return NO_BREAK_ADVICE;
  if (/(^|\s)\/[/*]\s/.test(source)) return COMMENT_ADVICE;
  if (source.startsWith('```')) return 'Remove the ``` lines around the file.';
  if (code === 'BAD_DQ_ESCAPE') return 'Use single quotes around text with a backslash.';
  if (/[[{].*(?<!["'])\$\{/.test(source)) return 'Inside [ ] or { }, put quotes around "${NAME}".';
  if (/:\s+[*!@`%]/.test(source)) return 'Put the value in quotes.';
  return 'Check the indentation, brackets and quotes, and put quotes around text that has ": " in it.';
}

/** The library finds these only while it builds the data, and then gives no line. */
function findBadAliases(document: Document, report: (offset: number, message: string) => void): void {
  const anchors = new Map<string, unknown>();
  visit(document, {
    Node(_, node) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (!isAlias(node) || anchors.has(node.source)) return;
      report(
        node.range?.[0] ?? 0,
        'YAML reads a leading * as an alias, and no anchor has this name. Put it in quotes.',
      );
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.source !== '<<') return;
      const resolve = (node: unknown): unknown => (isAlias(node) ? anchors.get(node.source) : node);
      const merged = resolve(value);
      if ((isSeq(merged) ? merged.items.map(resolve) : [merged]).every(isMap)) return;
      report(key.range?.[0] ?? 0, 'Only a map can be merged. Write "<<: *name", with the anchor of a map above.');
    },
  });
}
