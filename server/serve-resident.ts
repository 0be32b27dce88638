import { hostname } from 'node:os';
import type { Client } from '@temporalio/client';
import { markPort } from '../client/agent/ports.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import type { Defer } from '../worker/clean-up.ts';
import type { Log } from '../worker/log.ts';
import type { Resident } from '../worker/resident.ts';
import { serveAgent } from './agent-server.ts';
import { reachedAt } from './listen.ts';
import { serveWebhooks } from './webhooks/webhook-server.ts';

export interface ServeOptions {
  resident: Resident;
  client: Client;
  temporal: Temporal;
  /** In place of the agent's own HTTP port and host. */
  port?: number;
  host?: string;
  log: Log;
}

/** Opens the ports that the agent's `interfaces` ask for: all of them, or none. */
export async function serveResident(
  { resident, client, temporal, port, host, log }: ServeOptions,
  defer: Defer,
): Promise<void> {
  const { http, webhooks } = resident.agent.spec.interfaces;
  const api =
    http &&
    (await serveAgent({
      resident,
      client,
      temporal,
      address: { host: host ?? http.host, port: port ?? http.port },
      log,
    }));
  const hooks =
    webhooks &&
    (await serveWebhooks({ agent: () => resident.agent, address: webhooks, runs: resident.runs, log }).catch(
      (error) => {
        if (api) api.close();
        throw error;
      },
    ));
  for (const fixed of [http && (port ?? http.port), webhooks?.port])
    if (fixed) defer((await markPort(resident.agent, fixed)).release);
  if (api) {
    defer(api.close);
    resident.page = reachedAt(hostname(), api.url);
    log.info(`chat and API: ${api.url}`);
    log.info(`sign in: ${reachedAt('127.0.0.1', api.signInUrl)}`);
  }
  if (hooks) {
    defer(hooks.close);
    log.info(`webhooks: ${hooks.url}`);
  }
}
