import type { Client } from '@temporalio/client';
import { Directory } from '../client/agent/directory.ts';
import { Inbox } from '../client/cards/inbox.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import type { Log } from '../worker/log.ts';
import type { Resident } from '../worker/resident.ts';
import { a2aRoutes } from './a2a/routes.ts';
import { sameSiteOnly } from './access.ts';
import { newApp, ownerRoutes } from './app.ts';
import { approvalRoutes } from './approval-routes.ts';
import { errorsAsJson, noSuchRoute } from './errors.ts';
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
  const { runs } = resident;
  const app = newApp();
  app.use(webhookRoutes({ agent: () => resident.agent, runs }));
  app.use(sameSiteOnly(address.host));

  app.get('/api/health', (_request, response) => {
    const { name, engine, triggers } = resident.agent.spec;
    const id = resident.backlog()?.working[0];
    const start = id === undefined ? undefined : runs.store.find(id)?.[0];
    const running = start ? { id, source: start.source, startedAt: start.t } : null;
    response.json({ ok: true, agent: name, engine, running, triggers: triggers.map((trigger) => trigger.label) });
  });
  const inbox = Inbox.sharedOn(client);
  const { spec, folder, stateFolder } = resident.agent;
  const directory = new Directory(temporal, { name: spec.name, folder, stateFolder });
  const owner = ownerRoutes({ directory, inbox, client, temporal });
  app.use('/api', runRoutes(runs));
  app.use(owner.router, approvalRoutes(resident.agent, inbox, runs.store));
  if (resident.agent.spec.interfaces.a2a) app.use(a2aRoutes({ agent: () => resident.agent, runs, log }));
  const metrics = new Metrics(inbox);
  metrics.add(resident);
  app.use(metrics.routes());
  app.use(noSuchRoute, errorsAsJson(log));

  const listener = await listen(app, address);
  return { ...listener, signInUrl: listener.url + owner.newSignInPath() };
}
