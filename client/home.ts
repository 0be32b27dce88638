import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that all of a user's agentkit processes share: the key, the tokens and the embedded Temporal. */
export function homeFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.AGENTMGR_HOME || join(homedir(), '.agentmanager'));
}
