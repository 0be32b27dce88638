// These turn up in ordinary text, as a password of "postgres" does, and masking them would corrupt the agent's work.
const TOO_ORDINARY = /^(.{0,5}|[a-z]{6,9})$/s;

export type Mask = <T>(value: T) => T;

/** Replaces each secret with `${NAME}` in every string and key of JSON data. The input is left as it is. */
export function createMask(secrets: Readonly<Record<string, string>>): Mask {
  const references = new Map(
    Object.entries(secrets)
      .filter(([, value]) => !TOO_ORDINARY.test(value.trim()))
      .flatMap(([name, value]) => spellings(value.trim()).map((spelling) => [spelling, `\${${name}}`] as const)),
  );
  if (references.size === 0) return (value) => value;

  // Longest first, so that a secret that starts with another is replaced whole.
  const longestFirst = [...references.keys()].sort((a, b) => b.length - a.length);
  const anySecret = new RegExp(longestFirst.map(RegExp.escape).join('|'), 'g');

  function mask(value: unknown): unknown {
    if (typeof value === 'string') return value.replace(anySecret, (found) => references.get(found) ?? '');
    if (Array.isArray(value)) return value.map(mask);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [mask(key), mask(inner)]));
  }
  return mask as Mask;
}

function spellings(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  const asciiJson = json.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const form = new URLSearchParams({ v: value }).toString().slice('v='.length);
  return [value, json, asciiJson, json.replaceAll('/', '\\/'), encodeURIComponent(value), encodeURI(value), form];
}
