import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { parseCookie } from 'cookie';
import type { Request, RequestHandler, Response } from 'express';
import type { Sender } from '../client/cards/cards.ts';
import { isLoopback } from '../client/os/loopback.ts';
import { type Identity, identify, identifyViewer, type Role } from '../client/tokens.ts';
import { HttpError } from './errors.ts';

export const SIGN_IN_COOKIE = 'agentkit';
/** What proxies and tunnels add. */
const PROXIED = /^(forwarded|via|x-forwarded-.*|x-original-.*|x-real-ip|(true-)?client-ip|cf-.*|tailscale-.*)$/;

/** Keeps web pages out: neither another site's requests nor a name that was re-pointed at this machine get through. */
export function sameSiteOnly(boundTo: string, isCertified?: (name: string) => boolean): RequestHandler {
  const extra = process.env.AGENTKIT_ALLOWED_HOSTS?.split(',') ?? [];
  const names = new Set(['localhost', boundTo, hostname(), ...extra].map((name) => name.trim().toLowerCase()));
  return (request, _response, next) => {
    const name = hostOf(request);
    if (!isIP(name) && !names.has(name) && !(request.secure && isCertified?.(name))) {
      throw new HttpError(403, `The host "${name}" is not allowed. If it is yours, add it to AGENTKIT_ALLOWED_HOSTS.`);
    }
    const origin = request.get('origin');
    const from = URL.parse(origin ?? '');
    // Behind a TLS proxy the page is on https and we are not, so only the reverse tells of another site.
    const isOurs =
      from?.host === request.get('host')?.toLowerCase() && (!request.secure || from?.protocol === 'https:');
    if (origin !== undefined && !isOurs) {
      throw new HttpError(403, 'Requests from other sites are refused.');
    }
    next();
  };
}

export function allow(...roles: Role[]): RequestHandler {
  return admit(roles, () => undefined);
}

/**
 * Also takes the sign-in cookie, for what a browser opens without our script. A browser sends its cookies to every port
 * of a host, so this one holds no token, and must open nothing that could say yes.
 */
export const allowViewer: RequestHandler = admit(['owner'], (request) => {
  const viewKey = parseCookie(request.get('cookie') ?? '')[SIGN_IN_COOKIE];
  return viewKey ? identifyViewer(viewKey) : undefined;
});

function admit(roles: Role[], withoutToken: (request: Request) => Identity | undefined): RequestHandler {
  return (request, response, next) => {
    const token = bearerToken(request);
    const identity = token ? identify(token) : withoutToken(request);
    if (!identity) {
      response.set('WWW-Authenticate', 'Bearer');
      throw new HttpError(
        401,
        'Send a valid token as "Authorization: Bearer <token>". Make one with "agentkit token create".',
      );
    }
    if (!roles.includes(identity.role)) {
      throw new HttpError(
        403,
        `This takes a token with the role ${roles.join(' or ')}; "${identity.name}" has the role ${identity.role}.`,
      );
    }
    response.locals.identity = identity;
    next();
  };
}

export function bearerToken(request: Request): string | undefined {
  return /^Bearer +(.+)$/i.exec(request.get('authorization') ?? '')?.[1];
}

export function isFromThisMachine(request: Request): boolean {
  return (
    isLoopback(request.socket.remoteAddress ?? '') &&
    isLoopback(hostOf(request)) &&
    !Object.keys(request.headers).some((name) => PROXIED.test(name))
  );
}

function hostOf(request: Request): string {
  return (request.hostname ?? '').toLowerCase().replace(/^\[|\]$/g, '');
}

/** Who answers a card, and from where, for the record. */
export function senderOf(request: Request, response: Response): Sender {
  return {
    by: identityOf(response).name,
    via: `${request.get('origin') ? 'browser' : 'API'} at ${request.socket.remoteAddress}`,
  };
}

/** Who got past `allow`. */
export function identityOf(response: Response): Identity {
  return response.locals.identity as Identity;
}

/** The name by which a caller sees only its own runs. Undefined for the owner. */
export function callerOf(response: Response): string | undefined {
  const { name, role } = identityOf(response);
  return role === 'owner' ? undefined : name;
}
