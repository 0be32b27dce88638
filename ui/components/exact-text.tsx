import './exact-text.css';
import type { ReactNode } from 'react';
import { codePointOf, hiddenIn } from '../../domain/cards/hidden.ts';

/** Past this many, they are written as plain text, so that a text made of them cannot stall the page. */
const MOST_MARKS = 500;

/** Text as it really is: each character that would hide, or reorder others, is replaced by its code. */
export function ExactText({ children: text }: { children: string }): ReactNode {
  const parts: ReactNode[] = [];
  let rest = '';
  let from = 0;
  for (const [count, { index, character }] of hiddenIn(text).entries()) {
    const before = text.slice(from, index);
    from = index + character.length;
    if (count >= MOST_MARKS) rest += `${before}[${codePointOf(character)}]`;
    else {
      parts.push(
        before,
        <mark key={index} className="hidden-character" title="A hidden character">
          {codePointOf(character)}
        </mark>,
      );
    }
  }
  return [...parts, rest + text.slice(from)];
}
