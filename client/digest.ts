import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { stringify } from 'safe-stable-stringify';

/** No suite or executable takes a larger file, so its size and time stand in for its bytes. */
const LARGEST_HASHED_BYTES = 1024 ** 3;

/** A name for some values that is safe in file names and ids, and that nobody can make collide. Key order does not count. */
export function digest(...parts: unknown[]): string {
  return sha256(stringify(parts) ?? '').slice(0, 32);
}

export function hashFile(path: string): string {
  const { size, ctimeMs } = statSync(path);
  return sha256(size > LARGEST_HASHED_BYTES ? `${size} ${ctimeMs}` : readFileSync(path));
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
