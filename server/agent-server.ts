import type { Client } from '@temporalio/client';
import express from 'express';
import { Inbox } from '../client/cards/inbox.ts';
import type { Log } from '../worker/log.ts';
import type { Resident } from '../worker/resident.ts';
import { a2aRoutes } from './a2a/routes.ts';
import { sameSiteOnly } from './access.ts';
import { approvalRoutes } from './approval-routes.ts';
import { cardRoutes } from './card-routes.ts';
import { errorsAsJson, noSuchRoute } from './errors.ts';
import { type Address, type Listener, listen } from './listen.ts';
import { Metrics } from './metrics.ts';
import { pageRoutes } from './pages.ts';
import { runRoutes } from './run-routes.ts';
import { signInRoutes } from './sign-in.ts';
import { webhookRoutes } from './webhooks/routes.ts';

export interface AgentServerOptions {
  resident: Resident;
  address: Address;
  client: Client;
  log: Log;
}

/** Serves one agent's HTTP API and pages. */
export async function serveAgent({
  resident,
  address,
  client,
  log,
}: AgentServerOptions): Promise<Listener & { signInUrl: string }> {
  const { runs } = resident;
  const signIn = signInRoutes();
  const app = express().disable('x-powered-by').disable('etag');
  app.use((_request, response, next) => {
    response.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
    next();
  });
  app.use(webhookRoutes({ agent: () => resident.agent, runs }));
  app.use(sameSiteOnly(address.host));

  app.get('/api/health', (_request, response) => {
    const { name, engine, triggers } = resident.agent.spec;
    const id = resident.backlog()?.working[0];
    const start = id === undefined ? undefined : runs.store.find(id)?.[0];
    const running = start ? { id, source: start.source, startedAt: start.t } : null;
    response.json({ ok: true, agent: name, engine, running, triggers: triggers.map((trigger) => trigger.label) });
  });
  app.use(signIn.router, pageRoutes());
  const inbox = new Inbox(client);
  app.use(runRoutes(runs), cardRoutes(inbox, client), approvalRoutes(resident.agent, inbox, runs.store));
  if (resident.agent.spec.interfaces.a2a) app.use(a2aRoutes({ agent: () => resident.agent, runs, log }));
  const metrics = new Metrics(inbox);
  metrics.add(resident);
  app.use(metrics.routes());
  app.use(noSuchRoute, errorsAsJson(log));

  const listener = await listen(app, address);
  return { ...listener, signInUrl: listener.url + signIn.path };
}
