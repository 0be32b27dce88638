import type { Client } from '@temporalio/client';
import { Directory } from '../client/agent/directory.ts';
import { Inbox } from '../client/cards/inbox.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import type { Log } from '../worker/log.ts';
import type { Resident } from '../worker/resident.ts';
import { a2aRoutes } from './a2a/routes.ts';
import { sameSiteOnly } from './access.ts';
import { type App, type AppOptions, newApp, ownerRoutes } from './app.ts';
import { approvalRoutes } from './approval-routes.ts';
import { errorsAsJson, noSuchRoute } from './errors.ts';
import { grantRoutes } from './grant-routes.ts';
import { healthRoutes } from './health-routes.ts';
import { type Address, type Listener, listen } from './listen.ts';
import { Metrics } from './metrics.ts';
import { runRoutes } from './run-routes.ts';
import { webhookRoutes } from './webhooks/routes.ts';

export interface AgentServerOptions {
  resident: Resident;
  address: Address;
  client: Client;
  temporal: Temporal;
  log: Log;
}

/** Serves one agent's HTTP API and pages. */
export async function serveAgent({
  resident,
  address,
  client,
  temporal,
  log,
}: AgentServerOptions): Promise<Listener & { signInUrl: string }> {
  const inbox = Inbox.sharedOn(client);
  const { spec, folder, stateFolder } = resident.agent;
  const directory = new Directory(temporal, { name: spec.name, folder, stateFolder });
  const metrics = new Metrics(inbox);
  metrics.add(resident);
  const { app, newSignInPath } = agentApp({
    resident,
    host: address.host,
    directory,
    inbox,
    client,
    temporal,
    metrics,
    log,
  });
  const listener = await listen(app, address);
  return { ...listener, signInUrl: listener.url + newSignInPath() };
}

export function agentApp(options: AppOptions & { resident: Resident }): App {
  const { resident, host, inbox, metrics, log } = options;
  const { runs } = resident;
  const owner = ownerRoutes(options);
  const app = newApp();
  app.use(webhookRoutes({ agent: () => resident.agent, runs }));
  app.use(sameSiteOnly(host), healthRoutes(resident));
  app.use(runRoutes('/api', 'caller', () => runs));
  app.use(owner.router, approvalRoutes(resident.agent, inbox, runs.store));
  app.use(grantRoutes('/api', () => resident.agent.stateFolder));
  if (resident.agent.spec.interfaces.a2a) app.use(a2aRoutes({ agent: () => resident.agent, runs, log }));
  app.use(metrics.routes(), noSuchRoute, errorsAsJson(log));
  return { app, newSignInPath: owner.newSignInPath };
}
