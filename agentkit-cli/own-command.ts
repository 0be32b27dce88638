import { distFile } from '../client/dist-file.ts';

/** The words that start this same agentkit, from any folder and with any PATH. */
export function ownCommand(): [string, ...string[]] {
  const executable = process.env.AGENTKIT_EXECUTABLE;
  return executable ? [executable] : [process.execPath, distFile('agentkit.js')];
}
