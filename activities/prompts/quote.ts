import { digest } from '../../client/digest.ts';

/** Marks text as data. The tag carries a digest of the text, so the text cannot contain its own closing tag. */
export function quote(label: string, text: string): string {
  const tag = `${label}-${digest(text).slice(0, 12)}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
