// An emoji's own joiners and selector show as the emoji, and a CR before a line feed as the line's end.
const EMOJI = String.raw`\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?`;
const HARMLESS = String.raw`${EMOJI}(?:\u200D${EMOJI})*|[\d#*]\uFE0F\u20E3|\r\n|[\n\t]`;
const HIDDEN = String.raw`[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`;
const SCAN = new RegExp(`${HARMLESS}|(${HIDDEN})`, 'gu');

/** The characters that draw nothing or reorder their neighbours, and so can make a text read as another. */
export function hiddenIn(text: string): { index: number; character: string }[] {
  return [...text.matchAll(SCAN)].flatMap(({ index, 1: character }) => (character ? { index, character } : []));
}

/** Looks at every text in a JSON value, its keys included. */
export function holdsHidden(value: unknown): boolean {
  if (typeof value === 'string') return hiddenIn(value).length > 0;
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(holdsHidden);
}

export function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** For places that take only plain text. */
export function withHiddenShown(text: string): string {
  return text.replace(SCAN, (match, hidden?: string) => (hidden ? `[${codePointOf(hidden)}]` : match));
}
