import { Webhook } from 'standardwebhooks';

/** Signs and verifies with a secret in the standard's own form, or with any other text as it is. */
export function standardWebhook(secret: string): Webhook {
  return secret.startsWith('whsec_') ? new Webhook(secret) : new Webhook(Buffer.from(secret), { format: 'raw' });
}
