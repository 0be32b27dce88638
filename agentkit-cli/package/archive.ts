import { copyFileSync, createWriteStream, constants as files, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { constants, createBrotliCompress } from 'node:zlib';
import { create } from 'tar';

// One step higher takes far longer, and one lower adds 5 MB.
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
export async function archive(folder: string, paths: string[]): Promise<string> {
  const file = `${folder}.tar.br`;
  // With "./" in front, since tar takes a name that starts with "@" for another archive.
  const tar = create(
    { cwd: folder, portable: true, noMtime: true },
    paths.map((path) => `./${path}`),
  );
  await pipeline(tar, createBrotliCompress({ params: PARAMS, chunkSize: 2 ** 20 }), createWriteStream(file));
  return file;
}
