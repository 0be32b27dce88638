import { createProxyMiddleware } from 'http-proxy-middleware';
import { embeddedUiUrl } from '../client/temporal/ui.ts';

/** The UI renders Markdown that a model wrote, and must fetch nothing that it names. */
const CONTENT_SECURITY_POLICY = "default-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'self'";

/** In a file of its own, so that it loads at its first use and not at every start. */
export const proxy = createProxyMiddleware({
  router: embeddedUiUrl,
  on: {
    proxyRes({ headers }) {
      // Beside its own, which sandboxes the route that renders whatever its address holds. A browser obeys both.
      headers['content-security-policy'] = [headers['content-security-policy'] ?? [], CONTENT_SECURITY_POLICY]
        .flat()
        .join(', ');
    },
  },
});
