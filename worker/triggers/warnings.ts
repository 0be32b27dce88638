import { join } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { policyOf } from '../../client/agent/policy.ts';
import { escapePath } from '../../domain/policy/path-scope.ts';
import { shortPath } from '../../domain/policy/places.ts';
import { judge } from '../../domain/policy/policy.ts';

/** Triggers that are valid, but will not do what their owner expects. */
export function triggerWarnings(agent: Agent): string[] {
  const { triggers, interfaces } = agent.spec;
  const isUnserved = !interfaces.http && !interfaces.webhooks && triggers.some(({ kind }) => kind === 'webhook');
  return [
    ...(isUnserved ? ['No port serves the webhooks. Turn on interfaces.http, or add interfaces.webhooks.'] : []),
    ...(agent.unset.length === 0 ? agent.watched.flatMap((folder) => unreadable(agent, folder)) : []),
  ];
}

function unreadable(agent: Agent, folder: string): string[] {
  const policy = policyOf(agent);
  const verdict = judge(policy, { tool: 'Read', kind: 'read', path: join(folder, 'file') }, { mayChange: true });
  if (verdict.kind !== 'refuse') return [];
  const rule = `Read(${escapePath(shortPath(policy.places, policy.places.realPath(folder)))}/**)`;
  return [`The agent may not read every file in ${folder}, which it watches. Add "${rule}" to allow.`];
}
