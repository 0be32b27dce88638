import { setMaxListeners } from 'node:events';
import type { Agent } from '../../client/agent/load.ts';
import type { Runs } from '../../client/runs/runs.ts';
import { withIdentities } from '../../domain/triggers/firing.ts';
import type { Log } from '../log.ts';
import { persist } from './persist.ts';
import { keepSchedule } from './schedule.ts';
import { forgetOtherSchedules, StateFile } from './state.ts';
import { triggerWarnings } from './warnings.ts';
import { watchFolder } from './watch.ts';

export interface Triggers {
  /** Resolves once nothing more will be started or written. */
  stop(): Promise<void>;
}

/**
 * Runs an agent's schedules and watchers. Only the holder of the folder's lock may call this. It can be stopped and
 * started again at any moment, with the same agent or a changed one.
 */
export function startTriggers({ agent, runs, log }: { agent: Agent; runs: Runs; log: Log }): Triggers {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  for (const warning of triggerWarnings(agent)) log.warn(warning);
  const triggers = withIdentities(agent.spec.triggers).map((named) => ({
    ...named,
    file: new StateFile(agent, named.identity),
  }));
  forgetOtherSchedules(
    agent,
    triggers.map(({ file }) => file),
  );

  const folders = [...agent.watched];
  const running = triggers.map(({ trigger, identity, file }) => {
    const context = { agent, runs, log, identity, file, signal: stopping.signal };
    if (trigger.kind !== 'watch') return persist(trigger.label, context, () => keepSchedule(trigger, context));
    const folder = folders.shift() as string;
    return persist(trigger.label, context, () => watchFolder(trigger, folder, context));
  });
  return {
    async stop() {
      stopping.abort();
      await Promise.all(running);
    },
  };
}
