import { engineWarnings } from '../../activities/engines/fitness.ts';
import { engineFor, engineNamed } from '../../activities/engines/index.ts';
import { Memory } from '../../activities/state/memory.ts';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { messageOf } from '../../domain/errors.ts';
import { isOffered } from '../../domain/policy/rule.ts';
import { plural } from '../../domain/text.ts';
import { upcomingTimes } from '../../worker/triggers/schedule-state.ts';
import { triggerWarnings } from '../../worker/triggers/warnings.ts';
import { print, printTable, stderrLog } from '../output.ts';

export async function check(reference: string): Promise<void> {
  const agent = loadAgent(reference);
  const { spec, unset } = agent;
  const engine = engineFor(agent);
  const log = stderrLog();

  print(headline(agent));
  printTable([
    ['  allowed', spec.allow.filter(isOffered).join(', ') || 'nothing'],
    ['  asks first', spec.approve.filter(isOffered).join(', ') || 'nothing'],
    ['  refused', 'everything else'],
    ['  workdir', agent.workdir],
    ['  billed to', await billing(agent)],
    ...upcomingTimes(agent).map(({ label, times }) => ['  next', `${label}: ${times.join(', ')}`]),
  ]);
  for (const warning of [
    ...engineWarnings(engine, spec),
    ...triggerWarnings(agent),
    ...new Memory(agent.stateFolder).warnings(),
  ])
    log.warn(warning);
  for (const rule of [...spec.allow, ...spec.approve].filter((text) => !isOffered(text))) {
    log.warn(`agentkit does not offer ${rule} to the model, so that rule has no effect.`);
  }
  for (const { name, key, line } of unset)
    log.warn(`\${${name}} (${key}, line ${line}) is not set. The agent will not run until it is.`);
}

function headline({ spec }: Agent): string {
  const { http, webhooks, ...switches } = spec.interfaces;
  const interfaces = [
    ...(http ? [`http :${http.port}`] : []),
    ...(webhooks ? [`webhooks :${webhooks.port}`] : []),
    ...Object.entries(switches).flatMap(([name, on]) => (on ? name : [])),
  ];
  return [
    `${spec.title} (${spec.name})${spec.role ? `, ${spec.role}` : ''}: engine ${spec.engine}${spec.model ? `, model ${spec.model}` : ''}`,
    plural(Object.keys(spec.tools).length, 'MCP server'),
    `triggers: ${spec.triggers.map((trigger) => trigger.label).join(', ') || 'none'}`,
    `interfaces: ${interfaces.join(', ') || 'none'}`,
  ].join('; ');
}

async function billing(agent: Agent): Promise<string> {
  try {
    return await engineNamed(agent.spec.engine).billing(agent);
  } catch (error) {
    return `unknown. ${messageOf(error)}`;
  }
}
