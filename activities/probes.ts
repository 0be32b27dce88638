import { addUsage } from '../client/agent/usage.ts';
import { messageOf } from '../domain/errors.ts';
import { isOutage, type Outage } from '../domain/hold.ts';
import { abortable } from './abortable.ts';
import type { EngineFailure } from './engines/engine.ts';
import type { Workbench } from './workbench.ts';

const LONGEST_PROBE_MS = 60_000;

/** Undefined once the outage is over. */
type Finding = (EngineFailure & Pick<Outage, 'kind'>) | undefined;

/** Asks the model for one word in a session of its own, so that no run's session fills up with failed attempts. */
export async function probeModel({ agent, engines }: Workbench, stopping: AbortSignal): Promise<Finding> {
  const session = engines.startWithoutTools('You confirm that you can be reached.');
  const patience = AbortSignal.timeout(Math.min(agent.spec.limits.stepIdle, LONGEST_PROBE_MS));
  const { failure, usage } = await session
    .ask('Step: probe\n\nReply with the one word: ready', AbortSignal.any([patience, stopping]))
    .finally(session.stop);
  addUsage(agent.stateFolder, usage);
  if (failure && isOutage(failure)) return failure;
  return failure && patience.aborted ? { kind: 'hung', message: 'The engine gives no answer.' } : undefined;
}

export function probeTools({ toolbox }: Workbench, stopping: AbortSignal): Promise<Finding> {
  return abortable(toolbox.ready(), stopping).then(
    () => undefined,
    (error) => ({ kind: 'tool-server', message: messageOf(error) }),
  );
}
