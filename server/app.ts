import type { Client } from '@temporalio/client';
import express, { type Express, Router } from 'express';
import type { Directory } from '../client/agent/directory.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import type { Log } from '../worker/log.ts';
import { agentRoutes } from './agent-routes.ts';
import { cardRoutes } from './card-routes.ts';
import type { Metrics } from './metrics.ts';
import { pageRoutes } from './pages.ts';
import { type NewLink, signInRoutes } from './sign-in.ts';
import { temporalUiRoutes } from './temporal-ui.ts';

export interface AppOptions extends OwnerOptions {
  /** The address that it listens on. */
  host: string;
  metrics: Metrics;
}

export interface App {
  app: Express;
  newSignInPath: NewLink;
}

interface OwnerOptions {
  directory: Directory;
  inbox: Inbox;
  client: Client;
  temporal: Temporal;
  log: Log;
}

export function newApp(): Express {
  const app = express().disable('x-powered-by').disable('etag');
  return app.use((_request, response, next) => {
    response.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
    next();
  });
}

/** The pages and all that they call, which an agent's own server and the manager have in common. */
export function ownerRoutes({ directory, inbox, client, temporal, log }: OwnerOptions): {
  router: Router;
  newSignInPath: NewLink;
} {
  const signIn = signInRoutes();
  const router = Router().use(
    signIn.router,
    pageRoutes(),
    cardRoutes(inbox, client, log),
    agentRoutes(directory, inbox),
    temporalUiRoutes(temporal),
  );
  return { router, newSignInPath: signIn.newLink };
}
