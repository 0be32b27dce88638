import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import express, { type ErrorRequestHandler, type Request, type RequestHandler, Router } from 'express';
import { create as createTar } from 'tar';
import * as z from 'zod';
import { loadAgent } from '../client/agent/load.ts';
import { shippedFiles } from '../client/agent/shipped-files.ts';
import { refuseSecrets } from '../client/agent/shipped-secrets.ts';
import { builtFolder } from '../client/builder/places.ts';
import { readRecord } from '../client/builder/record.ts';
import { HOST_PLATFORM } from '../client/os/host-platform.ts';
import { NotFoundError, TooLargeError } from '../domain/errors.ts';
import { PLATFORMS } from '../domain/platforms.ts';
import { parse } from '../domain/validate.ts';
import { acceptReview, type Builder, checkBuilt } from '../worker/builder/builder.ts';
import { buildRequest, messageText } from '../worker/builder/create.ts';
import { editRequest } from '../worker/builder/edit.ts';
import { checkUploaded, MOST_UPLOAD_BYTES, saveUpload, TOO_LARGE } from '../worker/builder/uploads.ts';
import { viewOf } from '../worker/builder/view.ts';
import { allow, allowViewer } from './access.ts';
import { jsonBody } from './body.ts';

const uploadQuery = z.object({ name: z.string('give the name of the file, as in ?name=notes.txt') });
const changeBody = z.object({ text: messageText.default('') });
const reviewBody = z.object({ digest: z.string('give review.digest from the view that you read') });
const packageBody = z.object({ platform: z.enum(PLATFORMS, `choose from ${PLATFORMS.join(', ')}`).optional() });

export function builderRoutes(builder: Builder): Router {
  const router = Router().use(downloadRoutes(), allow('owner'), jsonBody);
  const thenView =
    (act: (name: string, body: unknown, request: Request) => unknown): RequestHandler =>
    async (request, response) => {
      await act(named(request), request.body ?? {}, request);
      response.json(viewOf(named(request)));
    };

  router.get('/', (_request, response) => {
    response.json(builder.list());
  });
  router.post('/', async (request, response) => {
    const wanted = parse(buildRequest, request.body ?? {});
    wanted.attachments.forEach(checkUploaded);
    response.json(viewOf(await builder.create(wanted)));
  });
  router.get('/:name', (request, response) => {
    response.json(viewOf(named(request)));
  });
  router.delete('/:name', async (request, response) => {
    await builder.delete(named(request));
    response.json({ ok: true });
  });
  router.put(
    '/:name',
    thenView((name, body) => builder.edit(name, parse(editRequest, body))),
  );
  router.post(
    '/:name/change',
    thenView((name, body, request) =>
      builder.change(name, parse(changeBody, body).text, request.get('idempotency-key') || undefined),
    ),
  );
  router.post(
    '/:name/review',
    thenView((name, body) => acceptReview(name, parse(reviewBody, body).digest)),
  );
  router.post(
    '/:name/package',
    thenView((name, body) => builder.package(name, parse(packageBody, body).platform ?? HOST_PLATFORM)),
  );
  for (const action of ['test', 'start', 'stop'] as const)
    router.post(
      `/:name/${action}`,
      thenView((name) => builder[action](name)),
    );

  return Router().use('/api/builder', router).use('/api/uploads', uploadRoutes());
}

/** An executable is too large for a page to hold, so it is a plain link, and takes the browser's cookie. */
function downloadRoutes(): Router {
  return Router()
    .get('/:name/download', allow('owner'), async (request, response) => {
      const name = named(request);
      const files = shippedFiles(builtFolder(name));
      refuseSecrets(loadAgent(builtFolder(name)), files);
      const paths = files.map((file) => `${name}/${file}`);
      const archive = createTar({ cwd: builtFolder(), gzip: true, portable: true, follow: true }, paths);
      await pipeline(archive, response.attachment(`${name}.tar.gz`));
    })
    .get('/:name/executable/:platform', allowViewer, (request, response) => {
      const name = named(request);
      const made = new Map(Object.entries(readRecord(name).executables ?? {})).get(String(request.params.platform));
      if (!made) throw new NotFoundError(`${name} has no executable for that platform. Build one first.`);
      response.download(made.file, basename(made.file), { dotfiles: 'allow' });
    });
}

function uploadRoutes(): Router {
  const tooLarge: ErrorRequestHandler = (error, _request, _response, next) =>
    next(error.type === 'entity.too.large' ? new TooLargeError(TOO_LARGE) : error);
  return Router()
    .post('/', allow('owner'), express.raw({ limit: MOST_UPLOAD_BYTES, type: () => true }), (request, response) => {
      const { name } = parse(uploadQuery, request.query);
      response.json({ path: saveUpload(name, request.body ?? Buffer.alloc(0)), name });
    })
    .use(tooLarge);
}

function named({ params }: Request): string {
  return checkBuilt(String(params.name));
}
