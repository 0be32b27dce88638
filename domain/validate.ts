import * as z from 'zod';
import { UserError } from './errors.ts';

const MOST_NAMED = 20;

/** Parses outside data, or throws a UserError that names its problems. */
export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  const problems = issues
    .slice(0, MOST_NAMED)
    .map(({ path, message }) => [z.core.toDotPath(path), message].filter(Boolean).join(': '));
  if (issues.length > MOST_NAMED) problems.push(`and ${issues.length - MOST_NAMED} more`);
  throw new UserError(problems.join('; '));
}
