import { createInterface } from 'node:readline';
import getPort from 'get-port';
import { print } from '../../agentkit-cli/output.ts';
import { spawnGuarded } from '../../client/os/guarded-process.ts';
import { type Lock, waitForLock } from '../../client/os/lock.ts';
import { serverFiles, serverFolder } from '../../client/temporal/files.ts';
import { AGENTKIT } from '../../harness/agent-process.ts';
import type { Defer } from '../../worker/clean-up.ts';

interface ServeOptions {
  agent: string;
  env: Record<string, string>;
  preferredPort: number;
  holding: Lock;
}

/** Starts `agentkit run` so that it cannot outlive this process. `url` resolves once the agent is at work. */
export async function serve(
  { agent, env, preferredPort, holding }: ServeOptions,
  defer: Defer,
): Promise<{ url: Promise<string>; exited: Promise<string> }> {
  const port = await getPort({ host: '127.0.0.1', port: preferredPort });
  const command = [process.execPath, AGENTKIT, 'run', agent, `--port=${port}`];
  const home = { AGENTMGR_HOME: `${env.HOME}/.agentmanager` };
  // A guarded process hands us only its stdout, and agentkit logs to stderr.
  const agentkit = spawnGuarded('/bin/sh', ['-c', 'exec "$@" 2>&1', 'sh', ...command], {
    env: { ...env, ...home, AGENTKIT_TEMPORAL_LINGER: '0' },
    holding,
  });
  defer(async () => {
    await agentkit.stop();
    // Free once Temporal has gone too.
    (await waitForLock(serverFiles(serverFolder(home)).keeperLock)).release();
  });

  const url = new Promise<string>((resolve) => {
    createInterface({ input: agentkit.stdout }).on('line', (line) => {
      print(line);
      if (line.endsWith(' is running.')) resolve(`http://127.0.0.1:${port}`);
    });
  });
  return { url, exited: agentkit.exited };
}
