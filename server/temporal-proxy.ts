import type { Request } from 'express';
import { createProxyMiddleware } from 'http-proxy-middleware';

/** The UI renders Markdown that a model wrote, and must fetch nothing that it names. */
const CONTENT_SECURITY_POLICY = "default-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'self'";

/** In a file of its own, so that it loads at its first use and not at every start. */
export const proxy = createProxyMiddleware<Request>({
  router: ({ res }) => res?.locals.ui,
  on: {
    proxyRes({ headers }, { url = '' }) {
      // Its /render route shows whatever `content` holds, on the origin that keeps the owner's token. No script may run there.
      const renders = new URL(url, 'http://any').searchParams.has('content');
      headers['content-security-policy'] = `${renders ? 'sandbox allow-same-origin; ' : ''}${CONTENT_SECURITY_POLICY}`;
    },
  },
});
