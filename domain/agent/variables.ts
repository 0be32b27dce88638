import { isMap, type KeyPath, Unset } from './data.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface VariableUse {
  name: string;
  path: KeyPath;
  /** Undefined when the variable is not set. */
  value: string | undefined;
  /** The text that leads up to it, such as "Bearer ". */
  before: string;
}

const REFERENCE = /\$\{(\w+)\}/g;
const LEAD_KEPT = 40;

/** Replaces `${NAME}` in every string, once: a value that looks like a reference stays as it is. */
export function expandVariables(written: unknown, env: Environment): { data: unknown; uses: VariableUse[] } {
  const uses: VariableUse[] = [];

  function expand(data: unknown, path: KeyPath): unknown {
    if (Array.isArray(data)) return data.map((item, index) => expand(item, [...path, index]));
    if (isMap(data)) {
      return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, expand(item, [...path, key])]));
    }
    if (typeof data !== 'string') return data;
    let isComplete = true;
    const expanded = data.replace(REFERENCE, (_, name: string, offset: number) => {
      const value = Object.hasOwn(env, name) ? env[name] : undefined;
      uses.push({ name, path, value, before: data.slice(Math.max(0, offset - LEAD_KEPT), offset) });
      if (value === undefined) isComplete = false;
      return value ?? '';
    });
    return isComplete ? expanded : new Unset(data);
  }

  return { data: expand(written, []), uses };
}

export function hasVariable(written: unknown): written is string {
  return typeof written === 'string' && written.search(REFERENCE) >= 0;
}
