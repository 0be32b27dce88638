import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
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

export function policyOf(agent: Agent, alsoHidden: string[] = []): Policy {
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
      ...privateFilesOfOthers(workdir),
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

function privateFilesOfOthers(workdir: string): string[] {
  const ofAgents = claimedFolders()
    .flatMap((folder) => privateFilesOf({ folder, stateFolder: stateFolderOf(folder) }))
    .filter((path) => !isLinkLoop(path) && !isWithin(realPath(workdir), realPath(path)));
  const ofExecutables = unpackedFolders()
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
