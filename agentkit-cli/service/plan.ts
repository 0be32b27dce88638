import { join } from 'node:path';
import { loadAgent } from '../../client/agent/load.ts';
import { homeFolder, makePrivateFolder } from '../../client/home.ts';
import { UserError } from '../../domain/errors.ts';
import { ownCommand } from '../own-command.ts';
import { fileNameOf, type Installed } from './installed.ts';
import { type Settings, variablesToKeep } from './settings.ts';

export interface Wish {
  manager?: boolean;
  /** For `run` or `serve`. */
  options: string[];
}

/** What would be installed for one agent, or for the manager and the agents in its process. */
export function planService(references: string[], { manager, options }: Wish): { note: Installed; settings: Settings } {
  if (!manager && references.length > 1)
    throw new UserError(
      'A service runs one agent. Install each by itself, or add --manager to run them in one process.',
    );
  const agents = references.map((reference) => loadAgent(reference));
  const files = agents.map(({ file }) => file);
  const agent = manager ? undefined : agents[0];
  const name = agent?.spec.name;
  const secrets = makePrivateFolder();
  const folder = agent?.folder ?? homeFolder();
  const log = agent ? join(folder, 'agent.log') : join(secrets, 'manager.log');
  const args = [agent ? 'run' : 'serve', ...files, ...options];
  return {
    note: { name, folder, log, settingsFile: join(secrets, 'services', fileNameOf(name)), command: ownCommand() },
    settings: { args, agents: files, folder, log, variables: variablesToKeep(agents, { manager }) },
  };
}
