import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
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

export async function listen(app: RequestListener, { host, port }: Address): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: 65_000 }, app);
  await once(server.listen(port, host), 'listening').catch((error) => {
    const cause = hasCode(error, 'EADDRINUSE') ? 'another program is using it' : messageOf(error);
    throw new UserError(
      `Cannot listen on port ${port} of ${host}: ${cause}. Choose another port with --port or in agent.yaml.`,
    );
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Browsers refuse the addresses that stand for "every interface", so a link names a host in their place. */
export function reachedAt(host: string, url: string): string {
  return url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${host}:`);
}
