import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { hasCode, messageOf, UserError } from '../domain/errors.ts';

export interface Address {
  host: string;
  port: number;
}

export interface Listener {
  url: string;
  close(): void;
}

/** Speaks HTTPS if it is given a certificate. */
export async function listen(
  app: RequestListener,
  { host, port }: Address,
  tls?: { cert: string; key: string },
): Promise<Listener> {
  const options = { keepAliveTimeout: 65_000, ...tls };
  const server = tls ? createSecureServer(options, app) : createServer(options, app);
  await once(server.listen(port, host), 'listening').catch((error) => {
    const cause = hasCode(error, 'EADDRINUSE') ? 'another program is using it' : messageOf(error);
    throw new UserError(
      `Cannot listen on port ${port} of ${host}: ${cause}. Choose another port with ${tls ? '--remote-port' : '--port or in agent.yaml'}.`,
    );
  });
  return {
    url: `${tls ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Browsers refuse the addresses that stand for "every interface", so a link names a host in their place. */
export function reachedAt(host: string, url: string): string {
  return url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${host}:`);
}
