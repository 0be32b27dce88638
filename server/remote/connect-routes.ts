import { randomBytes } from 'node:crypto';
import { type RequestHandler, Router } from 'express';
import { createToken, identify } from '../../client/tokens.ts';
import { REPORT_PATH } from '../../domain/report/check-in.ts';
import type { Connection } from '../../domain/report/record.ts';
import { allow, bearerToken, isFromThisMachine } from '../access.ts';
import { HttpError } from '../errors.ts';
import type { Remote } from './remote.ts';

interface ConnectOptions {
  remote(): Remote | undefined;
  newSignInPath(): string;
}

const ownMachineOnly: RequestHandler = (request, _response, next) => {
  if (request.secure || !isFromThisMachine(request))
    throw new HttpError(403, "This is shown only on the manager's own machine. Open its page there.");
  next();
};

/** What another machine's agent, or a phone, needs to get in. Must come before the check-in's route. */
export function connectRoutes({ remote, newSignInPath }: ConnectOptions): Router {
  const router = Router().use('/api/agentkit/connect', allow('owner'), ownMachineOnly);
  // Only hashes are stored, so a token is shown until it is used, and the next machine gets one of its own.
  let unused: string | undefined;

  router.post(REPORT_PATH, (request, _response, next) => {
    if (bearerToken(request) === unused) unused = undefined;
    next();
  });

  router.get('/api/agentkit/connect', (request, response) => {
    if (!unused || !identify(unused))
      unused = createToken({ name: `reporter-${randomBytes(3).toString('hex')}`, role: 'reporter' });
    const access = remote();
    response.json({
      token: unused,
      local: `http://${request.get('host')}`,
      remote: access?.urls() ?? [],
      cert: access?.selfSigned ? access.fingerprint : null,
    } satisfies Connection);
  });

  router.post('/api/agentkit/connect/phone', (_request, response) => {
    const access = remote();
    const path = newSignInPath();
    response.json({
      links: access?.urls().map((url) => url + path) ?? [],
      cert: access?.selfSigned ? access.fingerprint : null,
    });
  });

  return router;
}
