import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { STATE_FOLDER } from '../domain/policy/places.ts';

/** In an executable made by `agentkit package`, the folder to which it has unpacked its agent. */
export function packagedAgent(env: NodeJS.ProcessEnv = process.env): string | undefined {
  return env.AGENTKIT_PACKAGED_AGENT || undefined;
}

/** What an executable keeps for itself lies in the state folder, which its agent can neither read nor write. */
export function packagedPath(folder: string, ...names: string[]): string {
  return join(folder, STATE_FOLDER, ...names);
}

/** Executables unpack to a folder in here, unless AGENTKIT_HOME is set. */
export function executablesFolder(): string {
  return join(homedir(), '.agentkit');
}

/** In an executable, the file itself and the programs that it has unpacked. */
export function packagedPrograms(): string[] {
  const [folder, executable] = [packagedAgent(), process.env.AGENTKIT_EXECUTABLE];
  return folder && executable ? [executable, packagedPath(folder, 'runtime'), packagedPath(folder, 'bin')] : [];
}

/** In an executable, a tool's `command: node` is `process.execPath`, whatever else is installed. */
export function isEmbeddedNode(command: string): boolean {
  return command === 'node' && packagedAgent() !== undefined;
}

/** For scripts that look for `node` themselves. It comes last, so that an installed `npx` keeps its own. */
export function pathWithEmbeddedNode(): { PATH?: string } {
  return packagedAgent() ? { PATH: `${process.env.PATH || '/usr/bin:/bin'}:${dirname(process.execPath)}` } : {};
}
