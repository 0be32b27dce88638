import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode } from '../../domain/errors.ts';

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
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.json')).map((name) => join(folder, name));
}
