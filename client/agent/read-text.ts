import { readFileSync, statSync } from 'node:fs';
import { hasCode } from '../../domain/errors.ts';
import { isUtf8Text } from '../os/is-text.ts';

const LARGEST_BYTES = 1024 * 1024;

/** A problem reads on from the file's name, which it leaves out: the path may hold an expanded variable. */
export function readText(file: string): { text: string } | { problem: string } {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { problem: 'is not a file. Name a text file.' };
    if (stats.size > LARGEST_BYTES) return { problem: 'is over 1 MiB. Move long material to files in the workdir.' };
    const bytes = readFileSync(file);
    if (!isUtf8Text(bytes)) return { problem: 'is not UTF-8. Save it as UTF-8.' };
    return { text: new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n') };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR'))
      return { problem: 'does not exist. Create the file, or correct its name.' };
    return { problem: `cannot be read (${(error as NodeJS.ErrnoException).code}). Check its name and permissions.` };
  }
}
