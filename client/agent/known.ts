import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digest } from '../digest.ts';
import { privateFolder } from '../home.ts';
import { pathsIn } from '../os/folders.ts';
import { jsonFilesIn, readJson, writeJson } from '../os/json-file.ts';
import { stateFolderOf } from './state-folder.ts';

export interface KnownAgent {
  name: string;
  folder: string;
  stateFolder: string;
}

/** Each file in here is the lock on a name, and holds the folder that claimed it last. */
export function namesFolder(): string {
  return join(privateFolder(), 'names');
}

/** Holds the name under which the folder ran last. */
export function identityPath(stateFolder: string): string {
  return join(stateFolder, 'identity.json');
}

/** Apart from the names, since a folder keeps its secrets when another takes its name. */
export function noteClaimedFolder(folder: string): void {
  const note = join(folderNotes(), `${digest(folder)}.json`);
  if (!readJson(note)) writeJson(note, folder);
}

/** Every folder that has run from this home and is still there. Reads nothing in them, so none can make this fail. */
export function claimedFolders(): string[] {
  return jsonFilesIn(folderNotes())
    .flatMap((note) => readJson<string>(note) ?? [])
    .filter(existsSync);
}

/** The agents that have run from this home, and whose folders are still there. A name goes to its latest claim. */
export function knownAgents(): KnownAgent[] {
  const claims = pathsIn(namesFolder()).map((path) => ({
    name: basename(path).replace(/\..*/, ''),
    folder: readFileSync(path, 'utf8'),
    at: statSync(path).mtimeMs,
  }));
  const agents = claims
    .sort((a, b) => a.at - b.at)
    .map(({ name, folder }): KnownAgent => ({ name, folder, stateFolder: stateFolderOf(folder) }))
    .filter(
      ({ name, folder, stateFolder }) => folder && readJson<KnownAgent>(identityPath(stateFolder))?.name === name,
    );
  return [...new Map(agents.map((agent) => [agent.name, agent])).values()].sort((a, b) => a.name.localeCompare(b.name));
}

function folderNotes(): string {
  return join(privateFolder(), 'folders');
}
