import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode } from '../../domain/errors.ts';
import { pathsIn } from './folders.ts';

export function readJson<T>(path: string): T | undefined {
  try {
    // A power cut can leave a file empty that was not written durably.
    const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
    return text ? (JSON.parse(text) as T) : undefined;
  } catch (error) {
    // Another process has just removed it.
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/** A reader sees the old value or the new one, whatever is killed. */
export function writeJson(path: string, value: unknown, { durable = true }: { durable?: boolean } = {}): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, JSON.stringify(value), { mode: 0o600, fsync: durable });
}

export function jsonFilesIn(folder: string): string[] {
  return pathsIn(folder).filter((path) => path.endsWith('.json'));
}
