import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import which from 'which';
import { UserError } from '../../domain/errors.ts';
import { cacheFolder } from '../home.ts';
import { packagedAgent, packagedPath } from '../packaged.ts';

/** For new homes. An existing home keeps the version that it recorded, as the server never migrates its file. */
export const PINNED_VERSION = '1.7.0';

export interface BinaryOptions {
  env?: NodeJS.ProcessEnv;
  onProgress?: (line: string) => void;
  version?: string;
}

/** The absolute path of the Temporal CLI, which is fetched into the user's cache on first use. */
export async function temporalBinary(options: BinaryOptions = {}): Promise<string> {
  const { env = process.env, onProgress = () => {}, version = PINNED_VERSION } = options;
  if (env.AGENTKIT_TEMPORAL_BIN) return chosenBinary(env.AGENTKIT_TEMPORAL_BIN, env);

  const agent = packagedAgent(env);
  const binary = join(agent ? packagedPath(agent, 'bin') : cacheFolder(env), 'temporal', version, 'temporal');
  if (!existsSync(binary)) {
    const { install } = await import('./install.ts');
    await install(binary, { env, onProgress, version });
  }
  return binary;
}

function chosenBinary(name: string, env: NodeJS.ProcessEnv): string {
  const found = which.sync(name, { path: env.PATH, nothrow: true });
  if (found) return resolve(found);
  throw new UserError(
    `AGENTKIT_TEMPORAL_BIN is "${name}", which is not an executable file. Point it at the Temporal CLI, or unset it to have one fetched.`,
  );
}
