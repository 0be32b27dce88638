import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../domain/errors.ts';
import { type Hold, limitReached, type Outage, stopsRun } from '../../domain/hold.ts';
import { readJson, writeJson } from '../os/json-file.ts';
import type { Agent } from './load.ts';
import { localDay, usageOn } from './usage.ts';

// Holds are files in the state folder, so they outlast a restart and any process can see, set or lift them.
type Located = Pick<Agent, 'stateFolder'>;

export function holdOn(agent: Agent): Hold | undefined {
  const owners = ownersHoldOn(agent);
  return stopsRun(owners, { begun: true }) ? owners : (outageOf(agent) ?? owners);
}

/** The holds that the owner has set, whether by hand or by a limit. An outage is found out afresh by trying. */
export function ownersHoldOn(agent: Agent): Hold | undefined {
  const day = localDay();
  return pauseOn(agent) ?? limitReached(usageOn(agent.stateFolder, day), agent.spec, day);
}

export function pauseOn(agent: Located): Hold | undefined {
  return readJson<Hold>(pausePath(agent));
}

/** For a caller that waits for its result, and so is better told now than queued. */
export function refuseIfHeld(agent: Agent, warn: (message: string) => void): void {
  const refusal = ownersHoldOn(agent);
  if (refusal) throw new UserError(refusal.message);
  const outage = outageOf(agent);
  if (outage) warn(`The model was last found out of reach, so this run may have to wait. ${outage.message}`);
}

export function pause(agent: Located, by: string): void {
  const hold: Hold = {
    kind: 'paused',
    message: `The agent was paused by ${by}. "agentkit resume" lets it go on.`,
    since: new Date().toISOString(),
  };
  writeJson(pausePath(agent), hold);
}

/** Also has the agent try its model again at once, if it was waiting for that. */
export function resume(agent: Located): void {
  rmSync(pausePath(agent), { force: true });
  setOutage(agent, undefined);
}

export function outageOf(agent: Located): Outage | undefined {
  return readJson<Outage>(outagePath(agent));
}

export function setOutage(agent: Located, outage: Outage | undefined): void {
  if (outage) writeJson(outagePath(agent), outage);
  else rmSync(outagePath(agent), { force: true });
}

function pausePath({ stateFolder }: Located): string {
  return join(stateFolder, 'paused.json');
}

function outagePath({ stateFolder }: Located): string {
  return join(stateFolder, 'outage.json');
}
