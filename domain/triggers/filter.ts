/** Every path must lead to one of its values or, with `not`, to none of them. */
export type Filter = Record<string, { values: string[]; not: boolean }>;

export interface Delivery {
  /** With lower-case names. */
  headers: Readonly<Record<string, unknown>>;
  body: unknown;
}

/** The first path of the filter that the delivery does not satisfy. */
export function failedCondition(filter: Filter, delivery: Delivery): string | undefined {
  return Object.entries(filter).find(
    ([path, { values, not }]) => valuesAt(delivery, path).some((found) => values.includes(found)) === not,
  )?.[0];
}

/**
 * The plain values, as text, at a path such as `issue.number`, `commits[0].id` or `headers.X-GitHub-Event`. A name
 * looks into every item of a list. `body.` in front reaches a field that is itself called `headers` or `body`.
 */
export function valuesAt({ headers, body }: Delivery, path: string): string[] {
  const names = path.replace(/\[(\d+)\]/g, '.$1').match(/[^.]+/g) ?? [];
  const [first, ...rest] = names;
  if (rest.length === 0) return follow(body, names);
  if (first === 'headers') return follow(headers, [rest.join('.').toLowerCase()]);
  return follow(body, first === 'body' ? rest : names);
}

function follow(start: unknown, names: readonly string[]): string[] {
  let values = [start];
  for (const name of names) {
    values = (/^\d+$/.test(name) ? values : values.flat()).map((value) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined,
    );
  }
  return values.flat().flatMap((value) => (value === undefined || typeof value === 'object' ? [] : [String(value)]));
}
