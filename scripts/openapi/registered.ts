import type { Router } from 'express';
import { agentApp } from '../../server/agent-server.ts';
import { managerApp } from '../../server/manager-server.ts';
import { Metrics } from '../../server/metrics.ts';
import { declarations } from '../../server/routes.ts';

export interface Registered {
  server: 'agent' | 'manager';
  method: string;
  path: string;
  declaration: ReturnType<typeof declarations.get>;
}

/** Every route that Express holds. The apps get no request, so they are built on next to nothing. */
export function registeredRoutes(): Registered[] {
  const agent = { spec: { interfaces: { a2a: true } }, stateFolder: '' };
  const metrics = new Metrics({} as never);
  const parts = { resident: { agent, runs: {} }, inbox: {}, temporal: {}, host: '', metrics } as never;
  return [...routesOf(agentApp(parts).app.router, 'agent'), ...routesOf(managerApp(parts).app.router, 'manager')];
}

function routesOf({ stack }: Pick<Router, 'stack'>, server: Registered['server']): Registered[] {
  return stack.flatMap(({ route, handle }) => {
    if (!route) return 'stack' in handle ? routesOf(handle as Router, server) : [];
    return route.stack
      .slice(-1)
      .flatMap(({ method, handle: last }) =>
        [route.path].flat().map((path) => ({ server, method, path, declaration: declarations.get(last) })),
      );
  });
}
