import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import getPort from 'get-port';
import { isLocked } from '../os/lock.ts';
import { serverFiles, serverFolder } from './files.ts';
import { LOOPBACK } from './probes.ts';

export const UI_PATH = '/temporal';
export const CODEC_PATH = `${UI_PATH}/codec`;

/**
 * The UI's port has no sign-in and answers any Host, so a web page that re-pointed its name at this machine could use
 * it to end workflows. These are ports that the Fetch standard forbids every browser to connect to.
 */
const CLOSED_TO_BROWSERS = [1719, 1720, 1723, 3659, 4045, 6566, 6665, 6666, 6667, 6668, 6669, 6697, 10_080];

/**
 * Undefined if they are all taken. The server binds its port late, and exits if another home's has taken it meanwhile.
 * So this process holds the UDP port of the same number until it ends, which other homes heed.
 */
export async function claimUiPort(): Promise<number | undefined> {
  for (const port of CLOSED_TO_BROWSERS) {
    const claim = createSocket('udp4').bind(port, LOOPBACK).unref();
    const isOurs = await once(claim, 'listening').catch(() => false);
    if (isOurs && (await getPort({ host: LOOPBACK, port })) === port) return port;
    claim.close();
  }
  return undefined;
}

/** The UI that we serve at `UI_PATH`: the embedded server's, or one that only this process can reach. */
export function proxiedUiUrl(embedded: boolean): string | undefined {
  return embedded ? embeddedUiUrl() : process.env.AGENTKIT_TEMPORAL_UI_PROXY || undefined;
}

/** Where the embedded server's UI is, while that server is up and has one. */
function embeddedUiUrl(): string | undefined {
  const { readyLock, uiPort } = serverFiles(serverFolder(process.env));
  const port = isLocked(readyLock, { shared: true }) && existsSync(uiPort) && readFileSync(uiPort, 'utf8');
  return port ? `http://${LOOPBACK}:${port}` : undefined;
}
