// The building blocks of the schema. Scalars arrive as the text that was written or expanded, so `1.10` keeps its
// zero and `${PORT}` can be a number. No message here may quote a value: it could have come from a variable.
import * as z from 'zod';
import { isMap, Unset } from './data.ts';

/** One value, which `read` understands or refuses. `standIn` takes its place while a variable in it is unset. */
export function scalar<T>(read: (text: string) => T | undefined, advice: string, standIn?: T): z.ZodType<T> {
  return z
    .unknown()
    .transform((value, context) => {
      if (value instanceof Unset) return standIn ?? (value.written as T);
      const isScalar = value !== undefined && typeof value !== 'object';
      const result = isScalar ? read(String(value)) : undefined;
      return result === undefined ? refuse(context, advice) : result;
    })
    .meta({ type: 'string' });
}

export function refuse(context: z.core.$RefinementCtx, message: string, ...path: string[]): never {
  context.addIssue({ code: 'custom', message, path });
  return z.NEVER;
}

/** Reads a key without a value as if it were left out. */
export function blankable<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (isBlank(value) ? undefined : value), schema);
}

/** A map with fixed keys, which may be blank or left out. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  advice: string,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = z.strictObject(shape, advice);
  return z.preprocess((value) => (isBlank(value) || value instanceof Unset ? {} : value), keys).prefault({});
}

export function listOf<T>(item: z.ZodType<T>, advice: string): z.ZodType<T[]> {
  return blankable(z.array(item, advice).default(() => []));
}

export function mapOf<T>(key: z.ZodString, value: z.ZodType<T>, advice: string): z.ZodType<Record<string, T>> {
  const entries = z.record(key, value, {
    error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : advice),
  });
  return blankable(entries.default(() => ({})));
}

export function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  if (Array.isArray(value)) return value.length === 0;
  return value === undefined || value === null;
}

/** Whether a whole section is switched off, as in `report: false`. */
export function isOff(value: unknown): boolean {
  return isMap(value) ? Object.keys(value).length === 0 : /^(false|no|off|none)$/i.test(String(value).trim());
}

export function readSwitch(text: string): boolean | undefined {
  if (/^(true|yes|on|1)$/i.test(text.trim())) return true;
  return /^(false|no|off|0)$/i.test(text.trim()) ? false : undefined;
}

export function readNumber(text: string): number | undefined {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d{1,2})?$/i.test(text.trim()) ? Number(text) : undefined;
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  const read = (text: string): number | undefined => {
    const number = readNumber(text) ?? Number.NaN;
    return Number.isInteger(number) && number >= least && number <= most ? number : undefined;
  };
  return scalar(read, `Write a whole number from ${least} to ${most}.`, least).meta({
    type: ['integer', 'string'],
    minimum: least,
    maximum: most,
  });
}

export function matching(pattern: RegExp, advice: string): z.ZodType<string> {
  return scalar((text) => (pattern.test(text.trim()) ? text.trim() : undefined), advice);
}

export const TEXT_ADVICE = 'Write text. Put it in quotes if it has ": " in it or starts with [ or {.';

export const text = scalar((value) => value.trim(), TEXT_ADVICE);

export const onOrOff = scalar(readSwitch, 'Write true or false.', true).meta({ type: ['boolean', 'string'] });

export const httpUrl = scalar(
  (value) => (/^https?:\/\//i.test(value.trim()) && URL.canParse(value) ? value.trim() : undefined),
  'Write a URL that starts with http:// or https://.',
);
