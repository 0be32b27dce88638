import { randomBytes } from 'node:crypto';
import type { RequestHandler } from 'express';
import { digest } from '../client/digest.ts';
import { createToken } from '../client/tokens.ts';
import { SIGN_IN_COOKIE } from './access.ts';
import { HttpError } from './errors.ts';

const LINK_VALID_MS = 15 * 60 * 1000;
const COOKIE_KEPT_MS = 365 * 24 * 60 * 60 * 1000;

/** A link that signs one browser in. It works once and briefly, because it is printed and so ends up in logs. */
export function signInLink(): { path: string; handler: RequestHandler } {
  const code = randomBytes(24).toString('base64url');
  let validUntil = Date.now() + LINK_VALID_MS;
  return {
    path: `/sign-in?code=${code}`,
    handler(request, response) {
      if (digest(request.query.code) !== digest(code) || Date.now() > validUntil) {
        throw new HttpError(
          401,
          'This sign-in link has been used or has expired. Start the agent again for a new one.',
        );
      }
      validUntil = 0;
      const token = createToken({ name: `browser-${randomBytes(3).toString('hex')}`, role: 'owner' });
      response.cookie(SIGN_IN_COOKIE, token, { httpOnly: true, sameSite: 'strict', maxAge: COOKIE_KEPT_MS });
      response.redirect('/api/runs');
    },
  };
}
