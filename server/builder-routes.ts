import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import express, { type ErrorRequestHandler, type Router } from 'express';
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
import { acceptReview, type Builder, checkBuilt } from '../worker/builder/builder.ts';
import { buildRequest, messageText } from '../worker/builder/create.ts';
import { editRequest } from '../worker/builder/edit.ts';
import { checkUploaded, MOST_UPLOAD_BYTES, saveUpload, TOO_LARGE } from '../worker/builder/uploads.ts';
import { viewOf } from '../worker/builder/view.ts';
import { type Call, newRoutes } from './routes.ts';

const VIEW = 'The agent as the builder shows it. See builder.md.';

const uploadQuery = z.object({ name: z.string('give the name of the file, as in ?name=notes.txt') });
const changeBody = z.object({ text: messageText.default('') });
const reviewBody = z.object({ digest: z.string('give review.digest from the view that you read') });
const packageBody = z.object({ platform: z.enum(PLATFORMS, `choose from ${PLATFORMS.join(', ')}`).optional() });

export function builderRoutes(builder: Builder): Router {
  const routes = newRoutes('owner');

  routes.get('/api/builder', { summary: 'List built agents', gives: 'The latest first.' }, () => builder.list());
  routes.post('/api/builder', { summary: 'Build an agent', body: buildRequest, gives: VIEW }, async ({ body }) => {
    body.attachments.forEach(checkUploaded);
    return viewOf(await builder.create(body));
  });
  routes.get('/api/builder/:name', { summary: 'Read a built agent', gives: VIEW }, (call) => viewOf(named(call)));
  routes.delete('/api/builder/:name', { summary: 'Delete a built agent', gives: 'Ok' }, async (call) => {
    await builder.delete(named(call));
    return { ok: true };
  });
  routes.put('/api/builder/:name', { summary: 'Edit its files', body: editRequest, gives: VIEW }, (call) =>
    thenView(call, (name) => builder.edit(name, call.body)),
  );
  routes.post(
    '/api/builder/:name/change',
    {
      summary: 'Ask for a change',
      body: changeBody,
      headers: { 'Idempotency-Key': 'Asks once, however often it is sent.' },
      gives: VIEW,
    },
    (call) =>
      thenView(call, (name) => builder.change(name, call.body.text, call.request.get('idempotency-key') || undefined)),
  );
  routes.post('/api/builder/:name/review', { summary: 'Accept its review', body: reviewBody, gives: VIEW }, (call) =>
    thenView(call, (name) => acceptReview(name, call.body.digest)),
  );
  routes.post('/api/builder/:name/package', { summary: 'Package it', body: packageBody, gives: VIEW }, (call) =>
    thenView(call, (name) => builder.package(name, call.body.platform ?? HOST_PLATFORM)),
  );
  for (const [action, summary] of [
    ['test', 'Run its tests'],
    ['start', 'Start it'],
    ['stop', 'Stop it'],
  ] as const)
    routes.post(`/api/builder/:name/${action}`, { summary, gives: VIEW }, (call) =>
      thenView(call, (name) => builder[action](name)),
    );

  return routes.router.use(fileRoutes());
}

function fileRoutes(): Router {
  const routes = newRoutes('owner');

  routes.get(
    '/api/builder/:name/download',
    { summary: 'Download its folder', gives: 'A tar archive.', mediaType: 'application/gzip' },
    async (call) => {
      const name = named(call);
      const files = shippedFiles(builtFolder(name));
      refuseSecrets(loadAgent(builtFolder(name)), files);
      const paths = files.map((file) => `${name}/${file}`);
      const archive = createTar({ cwd: builtFolder(), gzip: true, portable: true, follow: true }, paths);
      await pipeline(archive, call.response.attachment(`${name}.tar.gz`));
    },
  );

  // An executable is too large for a page to hold, so it is a plain link, and takes the browser's cookie.
  routes.get(
    '/api/builder/:name/executable/:platform',
    { summary: 'Download its executable', role: 'viewer', gives: 'The file.', mediaType: 'application/octet-stream' },
    (call) => {
      const name = named(call);
      const made = new Map(Object.entries(readRecord(name).executables ?? {})).get(call.params.platform);
      if (!made) throw new NotFoundError(`${name} has no executable for that platform. Build one first.`);
      call.response.download(made.file, basename(made.file), { dotfiles: 'allow' });
    },
  );

  routes.post(
    '/api/uploads',
    {
      summary: 'Upload a file to attach to a build',
      query: uploadQuery,
      file: express.raw({ limit: MOST_UPLOAD_BYTES, type: () => true }),
      gives: '`{path, name}`. The path is good for a day.',
    },
    ({ query: { name }, request }) => ({ path: saveUpload(name, request.body ?? Buffer.alloc(0)), name }),
  );
  const tooLarge: ErrorRequestHandler = (error, _request, _response, next) =>
    next(error.type === 'entity.too.large' ? new TooLargeError(TOO_LARGE) : error);
  return routes.router.use('/api/uploads', tooLarge);
}

async function thenView(call: Call<'name'>, act: (name: string) => unknown): Promise<object> {
  await act(named(call));
  return viewOf(named(call));
}

function named({ params }: Call<'name'>): string {
  return checkBuilt(params.name);
}
