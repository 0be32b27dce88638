import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { stringify } from 'safe-stable-stringify';

/** A name for some values that is safe in file names and ids, and that nobody can make collide. Key order does not count. */
export function digest(...parts: unknown[]): string {
  return sha256(stringify(parts) ?? '').slice(0, 32);
}

export function hashFile(path: string): string {
  return sha256(readFileSync(path));
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
