import { copyFileSync, createWriteStream, constants as files, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { constants, createZstdCompress } from 'node:zlib';
import { create } from 'tar';
import { toPositions } from '../executable/addresses.ts';

/** Zstandard's levels. The thorough one saves 4%, and takes four times as long. */
export const LEVEL = { usual: 12, thorough: 16 };

/** Each file's path in the archive, and where it is now. */
export type Sources = Map<string, string>;

export function copyInto(folder: string, sources: Sources): void {
  for (const [path, source] of sources) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(source, join(folder, path), files.COPYFILE_FICLONE);
  }
}

/** Compresses files of a folder into one beside it, and returns its path. The same files give the same bytes. */
export function archive(folder: string, paths: string[], level?: number): Promise<string> {
  // With "./" in front, since tar takes a name that starts with "@" for another archive.
  const names = paths.map((path) => `./${path}`);
  return compress(create({ cwd: folder, portable: true, noMtime: true }, names), `${folder}.packed`, level);
}

export async function compress(source: AsyncIterable<Uint8Array>, file: string, level = LEVEL.usual): Promise<string> {
  const params = {
    [constants.ZSTD_c_compressionLevel]: level,
    [constants.ZSTD_c_windowLog]: 27,
    [constants.ZSTD_c_checksumFlag]: 1,
  };
  await pipeline(toPositions(source), createZstdCompress({ params, chunkSize: 2 ** 20 }), createWriteStream(file));
  return file;
}
