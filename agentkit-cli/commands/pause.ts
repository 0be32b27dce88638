import { basename, dirname } from 'node:path';
import * as holds from '../../client/agent/holds.ts';
import { type KnownAgent, knownAgents } from '../../client/agent/known.ts';
import { loadAgent } from '../../client/agent/load.ts';
import { findSpecFile } from '../../client/agent/spec-file.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { packagedAgent } from '../../client/packaged.ts';
import { UserError } from '../../domain/errors.ts';
import { print } from '../output.ts';
import { requireOwner, userName } from '../owner.ts';

export function pause(reference: string | undefined, { all }: { all?: boolean }): void {
  for (const agent of chosen(reference, all)) {
    holds.pause(agent, userName());
    print(`${agent.name} is paused. A step that is under way ends first; inputs queue up.`);
  }
}

export function resume(reference: string | undefined, { all }: { all?: boolean }): void {
  requireOwner();
  for (const agent of chosen(reference, all)) {
    holds.resume(agent);
    print(`${agent.name} ${limitStillHolding(agent) ?? 'goes on.'}`);
  }
}

/** Without loading it, since an agent with a broken file is still running, and must be stoppable. */
function chosen(reference: string | undefined, all: boolean | undefined): KnownAgent[] {
  if (all && reference !== undefined) throw new UserError('Name one agent, or give --all, but not both.');
  const known = knownAgents();
  if (all && known.length === 0) throw new UserError('No agent has run from this home yet.');
  if (all) return known;
  const named = known.find(({ name }) => name === reference);
  if (named) return [named];
  const folder = dirname(findSpecFile(reference ?? packagedAgent() ?? '.'));
  return [
    known.find((agent) => agent.folder === folder) ?? {
      name: basename(folder),
      folder,
      stateFolder: stateFolderOf(folder),
    },
  ];
}

function limitStillHolding({ folder }: KnownAgent): string | undefined {
  try {
    const hold = holds.holdOn(loadAgent(folder));
    return hold && `is no longer paused, but still waits. ${hold.message}`;
  } catch {
    return undefined;
  }
}
