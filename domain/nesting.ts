/** For JSON from outside. Code that walks a value by recursion, as JSON.stringify does, fails at some thousands. */
export const DEEPEST_JSON = 64;
export const TOO_DEEP = `It may be nested ${DEEPEST_JSON} deep. Flatten it, or send it as text.`;

export function isShallow(value: unknown): boolean {
  const fits = (inner: unknown, depth: number): boolean =>
    typeof inner !== 'object' ||
    inner === null ||
    (depth < DEEPEST_JSON && Object.values(inner).every((item) => fits(item, depth + 1)));
  return fits(value, 0);
}
