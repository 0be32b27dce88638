import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { packagedAgent, packagedPath } from './packaged.ts';

/** The folder that all of a user's agentkit processes share: the key, the tokens and the embedded Temporal. */
export function homeFolder(env: NodeJS.ProcessEnv = process.env): string {
  const agent = packagedAgent(env);
  const usual = agent ? packagedPath(agent, 'home') : join(env.HOME || homedir(), '.agentmanager');
  return resolve(env.AGENTMGR_HOME || usual);
}

/** For what can be fetched or made again. */
export function cacheFolder(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'agentkit');
}

/** Where everything secret lives, so that one rule keeps agents out of all of it. */
export function privateFolder(env: NodeJS.ProcessEnv = process.env): string {
  return join(homeFolder(env), 'private');
}

/** Creates the home and its private folder, for their owner alone. */
export function makePrivateFolder(env: NodeJS.ProcessEnv = process.env): string {
  const folder = privateFolder(env);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // A restored backup may have come with a wider mode.
  chmodSync(folder, 0o700);
  return folder;
}
