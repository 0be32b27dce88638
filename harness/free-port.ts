import { randomInt } from 'node:crypto';
import getPort, { portNumbers } from 'get-port';

/** Below the range from which the system picks, where any program's next connection could take it first. */
export function freePort(): Promise<number> {
  return getPort({ host: '127.0.0.1', port: portNumbers(randomInt(30_000, 32_700), 32_767) });
}
