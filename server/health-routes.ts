import type { Router } from 'express';
import type { Resident } from '../worker/resident.ts';
import { newRoutes } from './routes.ts';

/** The manager has no resident. */
export function healthRoutes(resident?: Resident): Router {
  const routes = newRoutes('anyone');
  routes.get('/api/health', { summary: 'See that the server is up', gives: 'Health' }, () => {
    if (!resident) return { ok: true };
    const { name, engine, triggers } = resident.agent.spec;
    const id = resident.backlog()?.working[0];
    const start = id === undefined ? undefined : resident.runs.store.find(id)?.[0];
    const running = id && start ? { id, source: start.source, startedAt: start.t } : null;
    return { ok: true, agent: name, engine, running, triggers: triggers.map((trigger) => trigger.label) };
  });
  return routes.router;
}
