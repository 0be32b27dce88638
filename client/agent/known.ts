import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from '../home.ts';

export interface KnownAgent {
  name: string;
  folder: string;
  stateFolder: string;
}

/** Each file in here is the lock on a name, and holds the folder that claimed it last. */
export function namesFolder(): string {
  return join(privateFolder(), 'names');
}

/** The agents that have run from this home, and whose folders are still there. */
export function knownAgents(): KnownAgent[] {
  const files = existsSync(namesFolder()) ? readdirSync(namesFolder()) : [];
  const agents = files.map((file): KnownAgent => {
    const folder = readFileSync(join(namesFolder(), file), 'utf8');
    return { name: file.replace(/\..*/, ''), folder, stateFolder: join(folder, '.agentkit') };
  });
  return [...new Map(agents.map((agent) => [agent.folder, agent])).values()].filter(
    ({ folder, stateFolder }) => folder && existsSync(stateFolder),
  );
}
