import { copyFileSync, createWriteStream, constants as files, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { constants, createBrotliCompress } from 'node:zlib';
import { create } from 'tar';

// One step lower adds 5 MB to the executable.
const PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };

/** Each file's path in the archive, and where it is now. */
export type Sources = Map<string, string>;

export function copyInto(folder: string, sources: Sources): void {
  for (const [path, source] of sources) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(source, join(folder, path), files.COPYFILE_FICLONE);
  }
}

/** Compresses files of a folder into one beside it, and returns its path. The same files give the same bytes. */
export function archive(folder: string, paths: string[]): Promise<string> {
  // With "./" in front, since tar takes a name that starts with "@" for another archive.
  const names = paths.map((path) => `./${path}`);
  return compress(create({ cwd: folder, portable: true, noMtime: true }, names), `${folder}.tar.br`);
}

export async function compress(source: AsyncIterable<Uint8Array>, file: string): Promise<string> {
  await pipeline(source, createBrotliCompress({ params: PARAMS, chunkSize: 2 ** 20 }), createWriteStream(file));
  return file;
}
