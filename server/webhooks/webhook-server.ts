import { NotFoundError } from '../../domain/errors.ts';
import type { Log } from '../../worker/log.ts';
import { newApp } from '../app.ts';
import { errorsAsJson } from '../errors.ts';
import { type Address, type Listener, listen } from '../listen.ts';
import { type WebhookOptions, webhookRoutes } from './routes.ts';

/** A port for a tunnel: webhooks that have a secret, and nothing else. */
export function serveWebhooks({
  address,
  log,
  ...options
}: WebhookOptions & { address: Address; log: Log }): Promise<Listener> {
  const app = newApp();
  app.use(webhookRoutes({ ...options, secretsOnly: true }), () => {
    throw new NotFoundError('This port takes only a POST to the path of a webhook.');
  });
  return listen(app.use(errorsAsJson(log)), address);
}
