import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { flush } from '../../client/os/flush.ts';

export const UNFINISHED = '.unfinished-';

/** Has `fill` make a folder under another name, so that it is whole or absent, whatever is killed or runs beside it. */
export async function makeWhole(folder: string, fill: (draft: string) => Promise<unknown>): Promise<void> {
  if (existsSync(folder)) return;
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

export async function flushFolder(folder: string): Promise<void> {
  const files = (await readdir(folder, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  await pMap(files, (file) => flush(join(file.parentPath, file.name)), { concurrency: 32 });
}
