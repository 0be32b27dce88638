import type { Client } from '@temporalio/client';
import type { Directory } from '../client/agent/directory.ts';
import { Inbox } from '../client/cards/inbox.ts';
import { Reports } from '../client/report/reports.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { Builder } from '../worker/builder/builder.ts';
import type { Defer } from '../worker/clean-up.ts';
import type { Log } from '../worker/log.ts';
import type { Resident } from '../worker/resident.ts';
import { sameSiteOnly } from './access.ts';
import { type App, type AppOptions, newApp, ownerRoutes } from './app.ts';
import { builderRoutes } from './builder-routes.ts';
import { errorsAsJson, noSuchRoute } from './errors.ts';
import { healthRoutes } from './health-routes.ts';
import { type Address, type Listener, listen } from './listen.ts';
import { Metrics } from './metrics.ts';
import { connectRoutes } from './remote/connect-routes.ts';
import { type Remote, type RemoteOptions, serveRemotely } from './remote/remote.ts';
import { reportRoutes } from './report-routes.ts';

export interface ManagerOptions {
  directory: Directory;
  address: Address & RemoteOptions;
  client: Client;
  temporal: Temporal;
  log: Log;
}

export interface Manager extends Listener {
  signInUrl: string;
  builder: Builder;
  newPhonePath(): string;
  remote: Remote | undefined;
  /** Counts an agent of this process in the metrics, and stands in as its page until it has its own. */
  welcome(resident: Resident, defer: Defer): void;
}

/** Serves the pages and the API for every agent in the namespace. */
export async function serveManager({ directory, address, client, temporal, log }: ManagerOptions): Promise<Manager> {
  const inbox = Inbox.sharedOn(client);
  const metrics = new Metrics(inbox);
  const builder = new Builder(temporal);
  let remote: Remote | undefined;
  const reports = new Reports(client, inbox, () => remote?.urls()[0]);
  directory.reporting = () => reports.presences();
  const parts = { directory, inbox, client, temporal, metrics, builder, reports, log };
  const { app, newSignInPath } = managerApp({ ...parts, host: address.host, remote: () => remote });

  const listener = await listen(app, address);
  remote = await serveRemotely(app, address).catch((error) => {
    listener.close();
    throw error;
  });
  return {
    url: listener.url,
    builder,
    remote,
    newPhonePath: () => newSignInPath({ forPhone: true }),
    close() {
      listener.close();
      remote?.close();
    },
    signInUrl: listener.url + newSignInPath(),
    welcome(resident, defer) {
      defer(metrics.add(resident));
      resident.page = listener.url;
    },
  };
}

export function managerApp(
  options: AppOptions & { builder: Builder; reports: Reports; remote(): Remote | undefined },
): App {
  const { host, inbox, metrics, builder, reports, remote, log } = options;
  const { router, newSignInPath } = ownerRoutes(options);
  const app = newApp().use(sameSiteOnly(host, (name) => Boolean(remote()?.isCertified(name))));
  app.use(healthRoutes(), connectRoutes({ newSignInPath, remote }), reportRoutes(reports, inbox.cards));
  app.use(router, builderRoutes(builder), metrics.routes(), noSuchRoute, errorsAsJson(log));
  return { app, newSignInPath };
}
