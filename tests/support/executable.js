import { join } from 'node:path';

/** Packages the agent in a folder for this platform, and returns the executable's path. */
export async function packageAgent(sandbox, folder, { out = join(sandbox.folder, 'out'), env } = {}) {
  const { code, stdout, stderr } = await sandbox.cli(['package', folder, '-o', out], { env });
  if (code !== 0) throw new Error(`Packaging failed:\n${stderr}`);
  return /^Wrote (.+) \(/.exec(stdout)[1];
}

/**
 * Starts an executable as `sandbox.launch` starts agentkit. It has a home and a Temporal of its own, in
 * `~/.agentkit/<name>`. The server is the sandbox's binary, which saves unpacking 600 MB, unless `env` empties
 * AGENTKIT_TEMPORAL_BIN, and it stops by itself when the sandbox is deleted.
 */
export function launchExecutable(sandbox, executable, args = [], options = {}) {
  return sandbox.launch(args, { ...options, command: [executable] });
}

/** Starts an executable with no arguments, and waits until its agent works. */
export function serveExecutable(sandbox, executable, options) {
  return launchExecutable(sandbox, executable, [], options).said(/ is running\./);
}

export function unpackedFolder(sandbox, name) {
  return join(sandbox.env.HOME, '.agentkit', name);
}
