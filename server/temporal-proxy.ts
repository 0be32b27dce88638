import type { Request, Response } from 'express';
import { createProxyServer } from 'httpxy';
import { HttpError } from './errors.ts';

/** The UI renders Markdown that a model wrote, and must fetch nothing that it names. */
const CONTENT_SECURITY_POLICY = "default-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'self'";

// No connection is kept, since the server behind it may restart.
const proxy = createProxyServer({ agent: false }).on('proxyRes', ({ headers }, { url = '' }) => {
  // Its /render route shows whatever `content` holds, on the origin that keeps the owner's token. No script may run there.
  const renders = new URL(url, 'http://any').searchParams.has('content');
  headers['content-security-policy'] = `${renders ? 'sandbox allow-same-origin; ' : ''}${CONTENT_SECURITY_POLICY}`;
});

export async function passToUi(request: Request, response: Response, target: string): Promise<void> {
  await proxy.web(request, response, { target }).catch(() => {
    throw new HttpError(502, "Temporal's UI did not answer. It may be restarting, so try again.");
  });
}
