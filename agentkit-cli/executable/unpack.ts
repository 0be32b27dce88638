import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { getRawAsset } from 'node:sea';
import { createBrotliDecompress } from 'node:zlib';
import pMap from 'p-map';
import { UnpackSync } from 'tar/unpack';
import { flush } from '../../client/os/flush.ts';
import { SLOT } from './payload.ts';

export const UNFINISHED = '.unfinished-';
const CHUNK_BYTES = 4 * 2 ** 20;

export function ownSlot(): Buffer {
  return Buffer.from(getRawAsset(SLOT) as ArrayBuffer);
}

export async function unpack(part: Buffer, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // Synchronous writes are several times faster for small files, and the next chunk is decompressed meanwhile.
  const archive = new UnpackSync({ cwd: folder, strict: true, preserveOwner: false, chmod: false });
  const tar = createBrotliDecompress({ chunkSize: CHUNK_BYTES }).end(part);
  for await (const chunk of tar) archive.write(chunk);
  archive.end();
}

export async function flushFolder(folder: string): Promise<void> {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  await pMap(files, (file) => flush(join(file.parentPath, file.name)), { concurrency: 32 });
}

/** Has `fill` make a folder under another name, so that it is whole or absent, whatever is killed or runs beside it. */
export async function makeWhole(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${folder}${UNFINISHED}${randomUUID()}`;
  try {
    await mkdir(draft, { recursive: true, mode: 0o700 });
    await fill(draft);
    await flushFolder(draft);
    await rename(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true, maxRetries: 3 });
    // Another process was quicker.
    if (!existsSync(folder)) throw error;
  }
}
