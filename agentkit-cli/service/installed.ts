import { existsSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { userFolder } from '../../activities/environment.ts';
import { loadAgent } from '../../client/agent/load.ts';
import { realPath } from '../../client/agent/real-path.ts';
import { jsonFilesIn, readJson, writeJson } from '../../client/os/json-file.ts';
import { UserError } from '../../domain/errors.ts';
import { launchd } from './launchd.ts';
import type { SystemService } from './system.ts';
import { systemd } from './systemd.ts';

/** The note of an installed service. A service's name is the user's and not one home's, so these lie outside the homes. */
export interface Installed {
  /** The agent's. The manager has none. */
  name?: string;
  /** The agent's folder, or the manager's home. */
  folder: string;
  settingsFile: string;
  log: string;
  command: string[];
}

export function systemService(name: string | undefined): SystemService {
  return (process.platform === 'darwin' ? launchd : systemd)(name);
}

export function allInstalled(): Installed[] {
  return jsonFilesIn(notesFolder())
    .flatMap((path) => readJson<Installed>(path) ?? [])
    .filter(({ name }) => existsSync(systemService(name).file));
}

export function keepNote(installed: Installed): void {
  writeJson(join(notesFolder(), fileNameOf(installed.name)), installed);
}

/** Also removes one that has no note, as the original agentkit's services have none. */
export async function remove(name: string | undefined): Promise<void> {
  const note = join(notesFolder(), fileNameOf(name));
  await systemService(name).uninstall();
  const settingsFile = readJson<Installed>(note)?.settingsFile;
  if (settingsFile) rmSync(settingsFile, { force: true });
  rmSync(note, { force: true });
}

/** The name of an agent's service, also after its folder was deleted, or its agent.yaml broken or renamed. */
export function serviceNameOf(reference: string): string {
  const path = realPath(resolve(reference));
  const agents = allInstalled().filter(({ name }) => name !== undefined);
  const match =
    agents.find(({ folder }) => folder === (/\.(ya?ml|json)$/.test(path) ? dirname(path) : path)) ??
    agents.find(({ name }) => name === reference);
  if (match?.name) return match.name;
  const { spec, folder } = loadAgent(reference);
  refuseNamesake(spec.name, folder);
  return spec.name;
}

/** A copy of an agent must not stop or replace the service of the one that it was copied from. */
export function refuseNamesake(name: string | undefined, folder: string): void {
  const other = allInstalled().find((installed) => installed.name === name && installed.folder !== folder);
  if (!other) return;
  throw new UserError(
    `The service of ${name ?? 'the manager'} belongs to ${other.folder}. To remove it, run "agentkit service uninstall ${name ?? '--manager'}".`,
  );
}

/** An agent's name cannot start with "_". */
export function fileNameOf(name: string | undefined): string {
  return `${name ?? '_manager'}.json`;
}

function notesFolder(): string {
  return join(userFolder('CONFIG'), 'agentkit/services');
}
