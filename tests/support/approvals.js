import { until } from '../../harness/until.ts';
import { ofType, submit, useSandbox } from './agents.js';

export const send = (to, more) => ['mcp__desk__send', { to, ...more }];
export const waiting = (agent, id) => until(() => ofType(agent.log(id), 'waiting').length > 0);
export const outcome = (server, id) => until(async () => (await server.get(`/api/cards/${id}`)).body.outcome);

/** A sandbox, agents in it that ask before they send or run a command, and a way to start one's first run. */
export function useApprovals() {
  const t = useSandbox();
  const gated = (spec) =>
    t.agent({
      desk: true,
      allow: ['mcp__desk__*'],
      approve: ['mcp__desk__send', 'Bash'],
      approveTimeout: '24h',
      memory: false,
      loop: { plan: false, check: false },
      ...spec,
    });

  async function start(agent, script) {
    const server = await t.sandbox.serve(agent.folder);
    t.model.script = script;
    return { server, id: await submit(server, 'go') };
  }
  return { t, gated, start };
}
