import { readFileSync, statSync } from 'node:fs';
import { hasCode } from '../../domain/errors.ts';

const LARGEST_BYTES = 1024 * 1024;

/** A problem reads on from the file's name, which it leaves out: the path may hold an expanded variable. */
export function readText(file: string): { text: string } | { problem: string } {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { problem: 'is not a file. Name a text file.' };
    if (stats.size > LARGEST_BYTES) return { problem: 'is over 1 MiB. Move long material to files in the workdir.' };
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r\n?/g, '\n') };
  } catch (error) {
    if (hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA')) return { problem: 'is not UTF-8. Save it as UTF-8.' };
    if (hasCode(error, 'ENOENT', 'ENOTDIR'))
      return { problem: 'does not exist. Create the file, or correct its name.' };
    return { problem: `cannot be read (${(error as NodeJS.ErrnoException).code}). Check its name and permissions.` };
  }
}
