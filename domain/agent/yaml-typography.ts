import { type Document, isPair, type Scalar, visit } from 'yaml';

export const NO_BREAK_ADVICE = 'Replace the no-break spaces on this line with plain ones.';
export const COMMENT_ADVICE = 'Remove this comment. Only one that starts with # is understood.';

/** Only people and models read these, so any punctuation is fine there. */
const PROSE_KEYS = ['title', 'description', 'role', 'goal', 'input', 'expect'];

/** To YAML, a word processor's quotes and bullets are part of the value, which then names another file or never matches. */
export function findTypography(document: Document, report: (offset: number, message: string) => void): void {
  visit(document, {
    Scalar(place, node, parents) {
      const isKey = place === 'key';
      if (node.type !== 'PLAIN' || (!isKey && PROSE_KEYS.includes(String(parents.findLast(isPair)?.key)))) return;
      const message = problemWith(node, isKey);
      if (message) report(node.range?.[0] ?? 0, message);
    },
  });
}

function problemWith({ source = '' }: Scalar, isKey: boolean): string | undefined {
  if (/^([“„][^“”]*[”“]|‘[^‘’]*’)$/.test(source)) {
    return 'Replace the curly quotes with straight ones. If they are part of the text, put straight ones around it.';
  }
  if (/^[–—•]\s/.test(source)) return 'Start a list item with a plain hyphen. If this is text, put it in quotes.';
  if (/^\/[/*]\s/.test(source)) return COMMENT_ADVICE;
  return /^\s*-\u00a0/.test(source) || (isKey && source.startsWith('\u00a0')) ? NO_BREAK_ADVICE : undefined;
}
