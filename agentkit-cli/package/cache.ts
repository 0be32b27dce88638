import { existsSync, statSync, utimesSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { cacheFolder } from '../../client/home.ts';
import { pathsIn } from '../../client/os/folders.ts';
import { lockFirstFree, waitForLock } from '../../client/os/lock.ts';
import { stageFile } from '../../client/os/staged-file.ts';
import type { Defer } from '../../worker/clean-up.ts';

const KEPT_OF_A_KIND = { files: 6, bytes: 500_000_000 };

function packageCache(): string {
  return resolve(process.env.AGENTKIT_PACKAGE_CACHE || join(cacheFolder(), 'package'));
}

/** The path of a cached file. If there is none, `make` builds it in a scratch folder and returns its path there. */
export async function cached(kind: string, key: string, make: (scratch: string) => Promise<string>): Promise<string> {
  const folder = join(packageCache(), kind);
  const path = join(folder, key);
  if (!existsSync(path)) {
    const scratch = `${folder}.scratch`;
    const turn = await waitForLock(`${folder}.lock`);
    await stageFile(path, scratch, async () => {
      await mkdir(folder, { recursive: true });
      const made = await make(scratch);
      await dropLeastUsed(folder, statSync(made).size);
      return made;
    }).finally(turn.release);
  }
  utimesSync(path, new Date(), new Date());
  return path;
}

/** An empty folder for one build. It is the first that no other build holds, so what a killed one left is cleared. */
export async function scratchFolder(defer: Defer): Promise<string> {
  const { folder, lock } = lockFirstFree((number) => join(packageCache(), `build-${number}`));
  const clear = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 10 });
  defer(() => clear().finally(lock.release));
  await clear();
  await mkdir(folder, { mode: 0o700 });
  return folder;
}

/** Stands for a file that is too large to read on every build. */
export function stampOf(path: string): unknown {
  const { ino, size, mtimeMs } = statSync(path);
  return [path, ino, size, mtimeMs];
}

async function dropLeastUsed(folder: string, incomingBytes: number): Promise<void> {
  const paths = pathsIn(folder);
  paths.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  let bytes = incomingBytes;
  for (const [index, path] of paths.entries()) {
    bytes += statSync(path).size;
    if (index + 1 >= KEPT_OF_A_KIND.files || bytes > KEPT_OF_A_KIND.bytes) await rm(path);
  }
}
