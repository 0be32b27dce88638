import * as z from 'zod';
import { UserError } from './errors.ts';

/** Parses outside data, or throws a UserError that names every problem in it. */
export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) =>
    [z.core.toDotPath(path), message].filter(Boolean).join(': '),
  );
  throw new UserError(problems.join('; '));
}
