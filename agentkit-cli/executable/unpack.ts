import { mkdir, open } from 'node:fs/promises';
import { getRawAsset } from 'node:sea';
import { createZstdDecompress } from 'node:zlib';
import { extractSync } from 'tar';
import { packagedPath } from '../../client/packaged.ts';
import { toDistances } from './addresses.ts';
import { type Manifest, SLOT } from './payload.ts';

const CHUNK_BYTES = 4 * 2 ** 20;

export function ownSlot(): Buffer {
  return Buffer.from(getRawAsset(SLOT) as ArrayBuffer);
}

/** Temporal is kept by version, since a home stays with the one that made its database. */
export function placesOf(folder: string, manifest: Manifest): Record<'runtime' | 'temporal', string> {
  return {
    runtime: packagedPath(folder, 'runtime', manifest.runtime),
    temporal: packagedPath(folder, 'bin/temporal', manifest.temporalVersion),
  };
}

/** Flushes as it goes, so that little is left to wait for at the end. */
export async function unpackProgram(part: Buffer, path: string): Promise<void> {
  const file = await open(path, 'w', 0o755);
  let flushing: Promise<void> | undefined;
  try {
    for await (const chunk of decompress(part)) {
      await file.writeFile(chunk);
      flushing ??= file.datasync().then(() => {
        flushing = undefined;
      });
      // A failure is thrown below.
      flushing.catch(() => {});
    }
    await flushing;
  } finally {
    await file.close();
  }
}

export async function unpack(part: Buffer, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const input = await Array.fromAsync(decompress(part));
  // Synchronous writes are several times faster for small files.
  extractSync({ input, cwd: folder, strict: true, preserveOwner: false, chmod: false });
}

export function decompress(part: Buffer): AsyncIterable<Uint8Array> {
  return toDistances(createZstdDecompress({ chunkSize: CHUNK_BYTES }).end(part));
}
