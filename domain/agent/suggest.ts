import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `written` is probably a slip for. Case, hyphens and underscores do not count. */
export function suggest(written: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const plain = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');
  const word = plain(written);
  const words = candidates.map(plain);
  const nearest = closest(word, words);
  if (distance(word, nearest) <= Math.max(word.length > 3 ? 2 : 1, word.length / 3)) {
    return candidates[words.indexOf(nearest)];
  }
  return word.length > 3 ? candidates.find((candidate) => plain(candidate).startsWith(word)) : undefined;
}
