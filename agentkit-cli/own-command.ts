import { basename } from 'node:path';
import { distFile } from '../client/dist-file.ts';

/** The words that start this same agentkit, from any folder and with any PATH. */
export function ownCommand(): [string, ...string[]] {
  const executable = process.env.AGENTKIT_EXECUTABLE;
  return executable ? [executable] : [process.execPath, distFile('agentkit.js')];
}

/** Where there is an executable there may be no `agentkit`, so a hint that quotes a command gets the file's name. */
export function withOwnName(message: string): string {
  const executable = process.env.AGENTKIT_EXECUTABLE;
  // An executable lacks the first two, and the third is run on the manager's machine.
  return executable
    ? message.replace(/(?<=")agentkit(?= (?!init|package|serve --remote)[a-z])/g, () => basename(executable))
    : message;
}
