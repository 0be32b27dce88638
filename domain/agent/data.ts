/** Where a value lies in the agent file, such as `['tools', 'jira', 'args', 0]`. */
export type KeyPath = readonly PropertyKey[];

/** Takes the place of a value that names an unset variable, so that it causes no errors of its own. */
export class Unset {
  readonly written: string;

  constructor(written: string) {
    this.written = written;
  }
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Unset);
}

export function valueAt(data: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) => (typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined),
    data,
  );
}

export function keyName(path: KeyPath): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}
