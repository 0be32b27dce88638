import { connect } from 'node:net';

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
