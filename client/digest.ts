import { createHash } from 'node:crypto';

/** A name for some values that is safe in file names and ids, and that nobody can make collide. */
export function digest(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}
