import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { flush } from './flush.ts';

/**
 * Has `make` build a file in an empty `staging` folder and return its path there, so that `path` is whole or absent.
 * The caller holds a lock on `staging`. False if the file was there already.
 */
export async function stageFile(path: string, staging: string, make: () => Promise<string>): Promise<boolean> {
  try {
    if (existsSync(path)) return false;
    await rm(staging, { recursive: true, force: true });
    await mkdir(staging);
    const made = await make();
    await flush(made);
    await rename(made, path);
    return true;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
