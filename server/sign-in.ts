import { randomBytes } from 'node:crypto';
import type { Response, Router } from 'express';
import * as z from 'zod';
import { digest } from '../client/digest.ts';
import { createToken, identify, revokeToken, viewKeyOf } from '../client/tokens.ts';
import { bearerToken, identityOf, SIGN_IN_COOKIE } from './access.ts';
import { HttpError } from './errors.ts';
import { sendApp } from './pages.ts';
import { newRoutes } from './routes.ts';

const LINK_VALID_MS = 15 * 60 * 1000;
const COOKIE_KEPT_MS = 365 * 24 * 60 * 60 * 1000;
const MADE_BY_LINK = /^browser-[0-9a-f]{6}$/;

export type NewLink = (options?: { forPhone: boolean }) => string;

const pastedToken = z.object({ token: z.string('give the token as text').trim() });

/**
 * Signs a browser in, by a pasted owner token or by a link whose path `newLink` gives.
 * A link works once and briefly, because it is printed and so ends up in logs. Only a phone's works on the remote port.
 */
export function signInRoutes(): { newLink: NewLink; router: Router } {
  const links = new Map<string, { validUntil: number; forPhone: boolean }>();
  const newLink: NewLink = ({ forPhone } = { forPhone: false }) => {
    const code = randomBytes(24).toString('base64url');
    links.set(digest(code), { validUntil: Date.now() + LINK_VALID_MS, forPhone });
    return `/sign-in?code=${code}`;
  };
  const routes = newRoutes('owner');

  routes.router.get('/sign-in', (request, response, next) => {
    const link = links.get(digest(request.query.code));
    if (!link || Date.now() > link.validUntil || (request.secure && !link.forPhone)) {
      if (request.accepts('json', 'html') === 'html') return sendApp(request, response.status(401), next);
      throw new HttpError(401, 'This sign-in link has been used or has expired. Start the agent again for a new one.');
    }
    links.delete(digest(request.query.code));
    const token = createToken({ name: `browser-${randomBytes(3).toString('hex')}`, role: 'owner' });
    // The page keeps it in storage that only this port can read. A fragment is sent to no server.
    keepViewKey(response, token).redirect(`/#token=${token}`);
  });

  routes.get(
    '/api/session',
    { summary: 'Name the token, and set the cookie', gives: '`{name}`.' },
    ({ request, response }) => {
      keepViewKey(response, bearerToken(request) ?? '').json({ name: identityOf(response).name });
    },
  );

  routes.post(
    '/api/session',
    { summary: 'Sign in with a pasted owner token', role: 'anyone', body: pastedToken, gives: '`{name}`.' },
    ({ body: { token }, response }) => {
      const identity = identify(token);
      if (!identity) throw new HttpError(401, 'This token is not known here. Check that you copied all of it.');
      if (identity.role !== 'owner') {
        throw new HttpError(403, `"${identity.name}" is a ${identity.role} token, and the pages take an owner token.`);
      }
      keepViewKey(response, token).json({ name: identity.name });
    },
  );

  routes.delete('/api/session', { summary: 'Sign out', gives: 'Ok' }, ({ response }) => {
    const { name } = identityOf(response);
    // A pasted token may be in use elsewhere, but a link's token was only ever this browser's.
    if (MADE_BY_LINK.test(name)) revokeToken(name);
    response.clearCookie(SIGN_IN_COOKIE);
    return { ok: true };
  });

  return { newLink, router: routes.router };
}

function keepViewKey(response: Response, token: string): Response {
  return response.cookie(SIGN_IN_COOKIE, viewKeyOf(token), {
    httpOnly: true,
    secure: response.req.secure,
    sameSite: 'strict',
    maxAge: COOKIE_KEPT_MS,
  });
}
