import { type RequestHandler, Router } from 'express';
import staticFiles from 'express-static-gzip';
import { distFile } from '../client/dist-file.ts';
import { PAGE_PATHS } from '../domain/pages.ts';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect', 'manifest'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** The app's own files. They hold no data, so they need no sign-in. */
export function pageRoutes(): Router {
  const assets = staticFiles(distFile('ui/assets'), {
    index: false,
    serveStatic: {
      redirect: false,
      setHeaders(response, path) {
        const hashed = path.startsWith(distFile('ui/assets/hashed'));
        response.setHeader('Cache-Control', hashed ? 'public, max-age=31536000, immutable' : 'no-cache');
      },
    },
  });
  return Router()
    .use('/assets', assets)
    .get(['/', ...PAGE_PATHS.map((path) => `${path}{/*rest}`)], sendApp);
}

export const sendApp: RequestHandler = (_request, response) => {
  response.set({
    'Content-Security-Policy': CONTENT_SECURITY_POLICY,
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Referrer-Policy': 'same-origin',
  });
  response.sendFile('index.html', { root: distFile('ui'), etag: false, lastModified: false });
};
