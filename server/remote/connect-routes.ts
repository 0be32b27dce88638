import { randomBytes } from 'node:crypto';
import type { RequestHandler, Router } from 'express';
import { createToken, identify } from '../../client/tokens.ts';
import { REPORT_PATH } from '../../domain/report/check-in.ts';
import type { Connection } from '../../domain/report/record.ts';
import { allow, bearerToken, isFromThisMachine } from '../access.ts';
import { HttpError } from '../errors.ts';
import { newRoutes } from '../routes.ts';
import type { NewLink } from '../sign-in.ts';
import type { Remote } from './remote.ts';

interface ConnectOptions {
  remote(): Remote | undefined;
  newSignInPath: NewLink;
}

const ELSEWHERE = { 403: "It answers only on the manager's own machine, on the plain port." } as const;

const ownMachineOnly: RequestHandler = (request, _response, next) => {
  if (request.secure || !isFromThisMachine(request))
    throw new HttpError(403, "This is shown only on the manager's own machine. Open its page there.");
  next();
};

/** What another machine's agent, or a phone, needs to get in. Must come before the check-in's route. */
export function connectRoutes({ remote, newSignInPath }: ConnectOptions): Router {
  const routes = newRoutes('owner');
  const router = routes.router.use('/api/agentkit/connect', allow('owner'), ownMachineOnly);
  // Only hashes are stored, so a token is shown until it is used, and the next machine gets one of its own.
  let unused: string | undefined;

  router.post(REPORT_PATH, (request, _response, next) => {
    if (bearerToken(request) === unused) unused = undefined;
    next();
  });

  routes.get(
    '/api/agentkit/connect',
    { summary: 'Get what an agent needs to report in', gives: '`{token, local, remote, cert}`.', otherwise: ELSEWHERE },
    ({ request }) => {
      if (!unused || !identify(unused))
        unused = createToken({ name: `reporter-${randomBytes(3).toString('hex')}`, role: 'reporter' });
      const access = remote();
      return {
        token: unused,
        local: `http://${request.get('host')}`,
        remote: access?.urls() ?? [],
        cert: access?.selfSigned ? access.fingerprint : null,
      } satisfies Connection;
    },
  );

  routes.post(
    '/api/agentkit/connect/phone',
    { summary: 'Make sign-in links for a phone', gives: '`{links, cert}`.', otherwise: ELSEWHERE },
    () => {
      const access = remote();
      const path = newSignInPath({ forPhone: true });
      return {
        links: access?.urls().map((url) => url + path) ?? [],
        cert: access?.selfSigned ? access.fingerprint : null,
      };
    },
  );

  return router;
}
