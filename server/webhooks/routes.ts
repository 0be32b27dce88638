import type { Request, RequestHandler } from 'express';
import type { Agent } from '../../client/agent/load.ts';
import { digest } from '../../client/digest.ts';
import type { Runs } from '../../client/runs/runs.ts';
import { type Delivery, failedCondition, valuesAt } from '../../domain/triggers/filter.ts';
import { inputOf } from '../../domain/triggers/firing.ts';
import type { Webhook } from '../../domain/triggers/types.ts';
import { matchesPath } from '../../domain/triggers/webhook-path.ts';
import { payloadOf, readBody } from './payload.ts';
import { refusal } from './verify.ts';

/** The one that a signature covers comes first. */
const DELIVERY_IDS = ['webhook-id', 'x-github-delivery', 'idempotency-key'];
const LONGEST_PLAIN_KEY = 80;

export interface WebhookOptions {
  /** Asked on each request, so that an edited agent file applies at once. */
  agent(): Agent;
  runs: Runs;
  /** Leaves out the webhooks that have no secret. */
  secretsOnly?: boolean;
}

/** Goes before the check of Host and Origin: a sender knows us by a tunnel's name, and proves itself by the secret. */
export function webhookRoutes({ agent, runs, secretsOnly }: WebhookOptions): RequestHandler {
  return async (request, response, next) => {
    if (request.method !== 'POST') return next();
    const addressed = agent()
      .spec.triggers.filter((trigger) => trigger.kind === 'webhook')
      .filter(({ path, secret }) => (secret || !secretsOnly) && matchesPath(path, request.path));
    if (addressed.length === 0) return next();

    const body = await readBody(request, response);
    const refusals = addressed.map(({ secret }) => refusal(request, body.raw, secret));
    const verified = addressed.filter((_, index) => !refusals[index]);
    if (verified.length === 0) throw refusals[0];

    // Still a success, or the sender would try again and in the end switch the webhook off.
    const drop = (reason: string): void => void response.json({ accepted: false, reason });
    if (request.get('x-github-event') === 'ping') return drop('A ping starts no run. The webhook works.');
    const { text, data } = await payloadOf(request, body);
    const delivery = { headers: request.headers, body: data };
    const failed = verified.map(({ filter = {} }) => failedCondition(filter, delivery));
    const webhook = verified[failed.indexOf(undefined)];
    if (!webhook) return drop(`The filter on ${[...new Set(failed)].join(' and ')} does not match.`);

    const { id, repeated } = await runs.start(
      { input: inputOf(webhook, text), source: webhook.label, conversation: conversationOf(webhook, delivery) },
      { key: keyOf(webhook, request) },
    );
    response.json({ accepted: true, id, repeated });
  };
}

function keyOf({ path }: Webhook, request: Request): string | undefined {
  const id = DELIVERY_IDS.map((header) => request.get(header)).find(Boolean);
  return id && `webhook ${path} ${id}`;
}

function conversationOf({ label, key }: Webhook, delivery: Delivery): string | null {
  const [value] = key === undefined ? [] : valuesAt(delivery, key);
  if (!value) return null;
  return `${label} ${value.length > LONGEST_PLAIN_KEY ? digest(value) : value}`;
}
