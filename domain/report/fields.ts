import * as z from 'zod';
import { clip } from '../text.ts';

export const reportedId = z.string().regex(/^[\w-]{1,80}$/, 'an id is 1 to 80 letters, digits, _ or -');

export const count = z.number().min(0).max(Number.MAX_SAFE_INTEGER).catch(0);

/** An ISO time or milliseconds since 1970, as `Date.toISOString` writes it. */
export const time = z
  .union([z.string().max(40), z.number()])
  .pipe(z.coerce.date<string | number>().min(0).max(Date.UTC(9999, 0)))
  .transform((date) => date.toISOString());

/** Anything but text counts as none. */
export function clipped(limit: number): z.ZodType<string> {
  return z
    .string()
    .catch('')
    .transform((text) => clip(text, limit));
}
