import { closeSync, constants, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock as tryKernelLock, waitForLockSync } from 'fs-native-extensions';

const RETRY_MS = 25;

/**
 * A kernel lock on a file. It outlasts a laptop's sleep and ends with its process, so it is never stale.
 * A child that inherits `fd` holds the lock too, until both have let go.
 */
export interface Lock {
  readonly fd: number;
  release(): void;
}

export interface LockOptions {
  shared?: boolean;
}

export function tryLock(path: string, options: LockOptions = {}): Lock | undefined {
  const fd = openLockFile(path);
  if (tryKernelLock(fd, options)) return { fd, release: () => closeSync(fd) };
  closeSync(fd);
  return undefined;
}

/** A shared probe sees only an exclusive holder, so such probes never mistake each other for one. */
export function isLocked(path: string, probe: LockOptions = {}): boolean {
  const lock = tryLock(path, probe);
  lock?.release();
  return !lock;
}

/** Polls, because a blocking wait would occupy a pool thread and could not be aborted. */
export async function waitForLock(path: string, options: LockOptions & { signal?: AbortSignal } = {}): Promise<Lock> {
  for (;;) {
    const lock = tryLock(path, options);
    if (lock) return lock;
    await sleep(RETRY_MS, undefined, { signal: options.signal });
  }
}

/** Blocks the process, so it is only for a lock whose every holder is through in a moment. */
export function whileLocked(path: string, work: () => void): void {
  const fd = openLockFile(path);
  try {
    waitForLockSync(fd);
    work();
  } finally {
    closeSync(fd);
  }
}

/** The first numbered folder, counting from 1, that no other process holds. Its lock lies beside it. */
export function lockFirstFree(folderFor: (number: number) => string): { number: number; folder: string; lock: Lock } {
  for (let number = 1; ; number++) {
    const folder = folderFor(number);
    const lock = tryLock(`${folder}.lock`);
    if (lock) return { number, folder, lock };
  }
}

function openLockFile(path: string): number {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
}
