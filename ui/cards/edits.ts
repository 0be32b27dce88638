import type { CardBody } from '../../domain/cards/card.ts';
import { UserError } from '../../domain/errors.ts';

export type Call = NonNullable<CardBody['call']>;

export interface Argument {
  name: string;
  /** Text is edited as it is, and all else as JSON. */
  isText: boolean;
  choices?: string[];
  /** As it is shown for editing. Undefined if the call leaves this argument out. */
  original?: string;
}

interface Schema {
  properties?: Record<string, { type?: unknown; enum?: unknown[] } | undefined>;
}

/** The arguments that a call has, and then those that its tool would also take. */
export function argumentsOf({ input, inputSchema }: Call): Argument[] {
  const given = new Map(Object.entries<unknown>(Object(input)));
  const { properties = {} } = inputSchema as Schema;
  return [...new Set([...given.keys(), ...Object.keys(properties)])].map((name) => {
    const value = given.get(name);
    const type = value === undefined ? properties[name]?.type : typeof value;
    const choices = type === 'boolean' ? ['true', 'false'] : properties[name]?.enum?.map(String);
    const original = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    return { name, isText: type === 'string', choices, original };
  });
}

/** The input with the owner's changes, or undefined if there are none. What was not touched stays exactly as it was. */
export function editedInput(call: Call, edits: Record<string, string> = {}): Record<string, unknown> | undefined {
  const typed = new Map(Object.entries(edits));
  const changed = argumentsOf(call).filter(({ name, original = '' }) => (typed.get(name) ?? original) !== original);
  if (changed.length === 0) return undefined;
  const values = changed.map(({ name, isText, choices }) => {
    const text = typed.get(name) ?? '';
    if (isText && (text || !choices)) return [name, text];
    try {
      return [name, text.trim() ? JSON.parse(text) : undefined];
    } catch {
      throw new UserError(`${name}: write a number, or other valid JSON.`);
    }
  });
  return { ...Object(call.input), ...Object.fromEntries(values) };
}
