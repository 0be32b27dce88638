import { match } from 'path-to-regexp';
import { PAGE_PATHS } from '../pages.ts';

/** The agent's own routes, each with all that lies below it. */
const RESERVED = [
  ...['agents', 'approvals', 'cards', 'chat', 'grants', 'health', 'inbox', 'pause', 'resume', 'runs', 'session'].map(
    (name) => `/api/${name}`,
  ),
  ...PAGE_PATHS,
  '/assets',
  '/.well-known',
  '/a2a',
  '/metrics',
  '/sign-in',
  '/temporal',
  '/api/temporal',
];

/** As Express matches a route: with `:name` and `*name`, in any case, and with or without a last slash. */
export function matchesPath(pattern: string, path: string): boolean {
  return match(pattern.replace(/(?<=.)\/+$/, ''), { decode: false })(path) !== false;
}

export function pathProblem(pattern: string): string | undefined {
  try {
    const taken = RESERVED.find(
      (route) => `${pattern.toLowerCase()}/`.startsWith(`${route}/`) || matchesPath(pattern, route),
    );
    return taken && `The agent's API uses ${taken}. Choose another path, such as /hooks/ticket.`;
  } catch {
    return 'Write a path without ? ( ) [ ] + or !. A ":" or "*" needs a name after it, as in /hooks/:team.';
  }
}
