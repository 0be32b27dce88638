import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { builderFolder } from '../../client/builder/places.ts';
import { pathsIn } from '../../client/os/folders.ts';
import { UserError } from '../../domain/errors.ts';

export const MOST_UPLOAD_BYTES = 25 * 1024 * 1024;
export const TOO_LARGE = 'An attachment may have up to 25 MB. Attach a part of it.';
const KEPT_MS = 24 * 60 * 60 * 1000;

/** Keeps a file for a day, for a build to name. Returns its path. */
export function saveUpload(name: string, content: Buffer): string {
  if (!/^[^/\\\p{C}]+$/u.test(name) || /^\.*$/.test(name) || name !== name.trim() || Buffer.byteLength(name) > 200)
    throw new UserError('Give the name of the file alone, such as ?name=notes.txt, in up to 200 bytes.');
  const folder = join(uploadsFolder(), randomBytes(12).toString('hex'));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, name), content);
  removeOldUploads();
  return join(folder, name);
}

export function removeOldUploads(): void {
  for (const old of pathsIn(uploadsFolder()))
    if (Date.now() - statSync(old).mtimeMs > KEPT_MS) rmSync(old, { recursive: true, force: true });
}

export function checkUploaded(path: string): void {
  if (path.includes('\0') || resolve(path) !== path || dirname(dirname(path)) !== uploadsFolder())
    throw new UserError('attachments: give only paths that POST /api/uploads has returned.');
}

function uploadsFolder(): string {
  return join(builderFolder(), 'uploads');
}
