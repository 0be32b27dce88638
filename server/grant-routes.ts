import type { Request, Router } from 'express';
import { Grants } from '../client/cards/grants.ts';
import { identityOf } from './access.ts';
import { newRoutes } from './routes.ts';

export function grantRoutes(base: '/api' | '/api/agents/:name', stateFolderOf: (request: Request) => string): Router {
  const routes = newRoutes('owner');

  routes.get(
    `${base}/grants`,
    { summary: 'List grants', gives: '`[{id, run, tool, rules, matching, until, by}]`.' },
    ({ request }) => new Grants(stateFolderOf(request)).list(),
  );

  routes.delete(
    `${base}/grants/:id`,
    { summary: 'Revoke a grant', gives: 'Ok' },
    async ({ params, request, response }) => {
      await new Grants(stateFolderOf(request)).revoke(params.id, identityOf(response).name);
      return { ok: true };
    },
  );

  return routes.router;
}
