import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import { messageOf, UserError } from '../../domain/errors.ts';
import type { Server } from './connection.ts';

/** The server that the standard `TEMPORAL_*` variables name, if they name one. */
export function externalServer(env: NodeJS.ProcessEnv): Server | undefined {
  // A profile kept for other work must not draw agents to that cluster unasked.
  const wantsProfile = Boolean(env.TEMPORAL_PROFILE || env.TEMPORAL_CONFIG_FILE);
  if (!env.TEMPORAL_ADDRESS && !wantsProfile) return undefined;

  const { namespace, connectionOptions } = readSettings(env, wantsProfile);
  const { address, tls, apiKey, metadata } = connectionOptions;
  if (!address) {
    throw new UserError(
      'The Temporal profile has no address. Add one, or unset TEMPORAL_PROFILE and TEMPORAL_CONFIG_FILE to use the embedded server.',
    );
  }
  return {
    embedded: false,
    namespace: namespace || 'default',
    options: { address, tls, apiKey, metadata },
    patienceMs: 10_000,
    advice: 'Check that it is running, and check TEMPORAL_ADDRESS, TEMPORAL_API_KEY and the TEMPORAL_TLS variables.',
    leave: () => {},
  };
}

function readSettings(env: NodeJS.ProcessEnv, wantsProfile: boolean): ClientConnectConfig {
  const overrideEnvVars = Object.fromEntries(Object.entries(env).filter((pair): pair is [string, string] => !!pair[1]));
  try {
    return loadClientConnectConfig({ overrideEnvVars, disableFile: !wantsProfile });
  } catch (error) {
    throw new UserError(`Cannot read the Temporal settings: ${messageOf(error)}\nCorrect the TEMPORAL_* variables.`);
  }
}
