import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { hasCode } from '../../domain/errors.ts';
import { createPolicy, type Policy } from '../../domain/policy/policy.ts';
import { isBuildSession } from '../builder/places.ts';
import { unpackedFolders, unpackedNotesFolder } from '../executable-folders.ts';
import { privateFolder } from '../home.ts';
import { isWithin } from '../os/folders.ts';
import { packagedPath, packagedPrograms } from '../packaged.ts';
import { claimedFolders } from './known.ts';
import type { Agent } from './load.ts';
import { realPath } from './real-path.ts';
import { stateFolderOf } from './state-folder.ts';

/** A service's log holds sign-in links. */
export const SERVICE_LOGS = ['agent.log', 'agent.log.1'];

/** The folders of this home's agents, and those to which executables have unpacked. */
type Neighbours = Record<'agents' | 'executables', string[]>;

/** Returns a function that gives the agent's policy, made anew whenever other agents have come or gone. */
export function followPolicy(agent: Agent, alsoHidden: string[]): () => Policy {
  let known = neighbours();
  let policy = policyOf(agent, alsoHidden, known);
  return () => {
    const now = neighbours();
    if (isDeepStrictEqual(now, known)) return policy;
    policy = policyOf(agent, alsoHidden, now);
    known = now;
    return policy;
  };
}

export function policyOf(agent: Agent, alsoHidden: string[] = [], others: Neighbours = neighbours()): Policy {
  const { spec, workdir, watched, definitionFiles } = agent;
  return createPolicy({
    allow: spec.allow,
    approve: spec.approve,
    workdir,
    watched,
    userHome: homedir(),
    hidden: [
      ...privateFilesOf(agent),
      privateFolder(),
      // The user's usual home too, for an agent that has one of its own.
      privateFolder({}),
      ...privateFilesOfOthers(others, workdir),
      ...[unpackedNotesFolder()].filter(existsSync),
      // A build session works in another agent's folder.
      ...(isBuildSession(agent) ? ['.env', '.git', ...SERVICE_LOGS].map((name) => join(workdir, name)) : []),
      ...alsoHidden,
      ...(agent.underTest?.hidden ?? []),
      // Every process's environment, ours included, can be read here.
      '/proc',
    ],
    readOnly: [...definitionFiles, ...packagedPrograms()],
    realPath,
  });
}

export function privateFilesOf({ folder, stateFolder }: Pick<Agent, 'folder' | 'stateFolder'>): string[] {
  return [stateFolder, ...['.env', ...SERVICE_LOGS].map((name) => join(folder, name))];
}

function neighbours(): Neighbours {
  return { agents: claimedFolders(), executables: unpackedFolders() };
}

function privateFilesOfOthers({ agents, executables }: Neighbours, workdir: string): string[] {
  const ofAgents = agents
    .flatMap((folder) => privateFilesOf({ folder, stateFolder: stateFolderOf(folder) }))
    .filter((path) => !isLinkLoop(path) && !isWithin(realPath(workdir), realPath(path)));
  const ofExecutables = executables
    .flatMap((folder) => privateFilesOfExecutable(folder, workdir))
    .filter((path) => !isLinkLoop(path));
  return [...ofAgents, ...ofExecutables];
}

/** `ln -s .env other/` makes one. It leads to no file, and must not stop the agents beside it. */
function isLinkLoop(path: string): boolean {
  try {
    statSync(path);
    return false;
  } catch (error) {
    return hasCode(error, 'ELOOP');
  }
}

function privateFilesOfExecutable(folder: string, workdir: string): string[] {
  const home = packagedPath(folder, 'home');
  // The agents that an executable builds work inside its home.
  const stateFolder = isWithin(realPath(workdir), realPath(home))
    ? privateFolder({ AGENTMGR_HOME: home })
    : packagedPath(folder);
  return privateFilesOf({ folder, stateFolder });
}
