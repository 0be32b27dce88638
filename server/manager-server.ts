import type { Client } from '@temporalio/client';
import type { Directory } from '../client/agent/directory.ts';
import { Inbox } from '../client/cards/inbox.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import type { Log } from '../worker/log.ts';
import { sameSiteOnly } from './access.ts';
import { newApp, ownerRoutes } from './app.ts';
import { errorsAsJson, noSuchRoute } from './errors.ts';
import type { Address } from './listen.ts';
import { type Listener, listen } from './listen.ts';

export interface ManagerOptions {
  directory: Directory;
  address: Address;
  client: Client;
  temporal: Temporal;
  log: Log;
}

/** Serves the pages and the API for every agent in the namespace. */
export async function serveManager({
  directory,
  address,
  client,
  temporal,
  log,
}: ManagerOptions): Promise<Listener & { signInUrl: string }> {
  const owner = ownerRoutes({ directory, inbox: new Inbox(client), client, temporal });
  const app = newApp().use(sameSiteOnly(address.host));
  app.get('/api/health', (_request, response) => {
    response.json({ ok: true });
  });
  app.use(owner.router, noSuchRoute, errorsAsJson(log));

  const listener = await listen(app, address);
  return { ...listener, signInUrl: listener.url + owner.signInPath };
}
