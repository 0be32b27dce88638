import { basename, dirname, join } from 'node:path';
import { isBuildName } from '../../domain/builder/names.ts';
import { realPath } from '../agent/real-path.ts';
import { homeFolder, privateFolder } from '../home.ts';
import { foldersIn } from '../os/folders.ts';

/** A built agent's folder, which is all that its session can write. Without a name, the folder of them all. */
export function builtFolder(name = ''): string {
  return join(realPath(join(homeFolder(), 'built')), name);
}

/** What the builder knows about an agent. It is private, so no agent can read or write it. */
export function recordFolder(name = ''): string {
  return join(builderFolder(), 'agents', name);
}

/** A session is an agent, and this is its folder. It outlasts the agent that it built. */
export function sessionFolder(session = ''): string {
  return join(builderFolder(), 'sessions', session);
}

/** Outside the built agent's folder, so that they are not in its downloads. */
export function attachmentsFolder(session: string): string {
  return join(realPath(homeFolder()), 'attachments', session);
}

export function builderFolder(): string {
  return join(realPath(privateFolder()), 'builder');
}

export function isBuildSession({ folder }: { folder: string }): boolean {
  return dirname(folder) === sessionFolder();
}

/** Undefined for an agent that does not lie in `built/`. */
export function builtNameOf({ folder }: { folder: string }): string | undefined {
  return dirname(folder) === builtFolder() ? basename(folder) : undefined;
}

export function namesIn(folder: string): string[] {
  return foldersIn(folder)
    .map((path) => basename(path))
    .filter(isBuildName);
}
