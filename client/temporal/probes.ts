import { connect } from 'node:net';
import { type LockOptions, tryLock } from '../os/lock.ts';

export const LOOPBACK = '127.0.0.1';

export function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ port, host: LOOPBACK, timeout: 1000 });
    const answer = (listening: boolean): void => {
      socket.destroy();
      resolve(listening);
    };
    socket.once('connect', () => answer(true));
    // On loopback only a listener with a full backlog keeps a caller waiting.
    socket.once('timeout', () => answer(true));
    socket.once('error', () => answer(false));
  });
}

/** A shared probe sees only an exclusive holder, so such probes never mistake each other for one. */
export function isLocked(path: string, probe: LockOptions = {}): boolean {
  const lock = tryLock(path, probe);
  lock?.release();
  return !lock;
}
