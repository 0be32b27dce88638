import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { Request } from 'express';
import { standardWebhook } from '../../client/standard-webhook.ts';
import { messageOf } from '../../domain/errors.ts';
import { bearerToken, isFromThisMachine } from '../access.ts';
import { HttpError } from '../errors.ts';

/** Why a delivery is refused, if it is. Any one proof of the secret is enough. */
export function refusal(request: Request, raw: Buffer, secret: string | undefined): HttpError | undefined {
  if (secret === undefined) {
    return isDirect(request)
      ? undefined
      : new HttpError(403, 'This webhook has no secret, so it takes only direct requests from its own machine.');
  }
  const github = request.get('x-hub-signature-256');
  const bearer = bearerToken(request);
  if (github && isSame(github, `sha256=${createHmac('sha256', secret).update(raw).digest('hex')}`)) return undefined;
  if (bearer && isSame(bearer, secret)) return undefined;
  if (request.get('webhook-signature')) return standardRefusal(request, raw, secret);
  return new HttpError(
    401,
    github || bearer
      ? "The signature or token does not match this webhook's secret."
      : 'Send X-Hub-Signature-256, a Standard Webhooks signature, or the secret as "Authorization: Bearer <secret>".',
  );
}

function standardRefusal({ headers }: Request, raw: Buffer, secret: string): HttpError | undefined {
  try {
    standardWebhook(secret).verify(raw, headers as Record<string, string>, { jsonParse: false });
    return undefined;
  } catch (error) {
    return new HttpError(401, `The Standard Webhooks signature is refused: ${messageOf(error)}.`);
  }
}

/** Hashed first, so that the time taken does not tell the length either. */
function isSame(given: string, expected: string): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(given), hash(expected));
}

function isDirect(request: Request): boolean {
  return isFromThisMachine(request) && !['origin', 'sec-fetch-site'].some((name) => name in request.headers);
}
