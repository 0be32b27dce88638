import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import type { Request } from 'express';
import { standardWebhook } from '../../client/standard-webhook.ts';
import { messageOf } from '../../domain/errors.ts';
import { bearerToken, hostOf } from '../access.ts';
import { HttpError } from '../errors.ts';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');
/** What proxies and tunnels add, and what browsers send. */
const INDIRECT =
  /^(forwarded|via|x-forwarded-.*|x-original-.*|x-real-ip|(true-)?client-ip|cf-.*|tailscale-.*|origin|sec-fetch-site)$/;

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
  const host = hostOf(request);
  return (
    isLoopback(request.socket.remoteAddress ?? '') &&
    (host === 'localhost' || isLoopback(host)) &&
    !Object.keys(request.headers).some((name) => INDIRECT.test(name))
  );
}

function isLoopback(address: string): boolean {
  return isIP(address) !== 0 && LOOPBACK.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');
}
