import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import getPort from 'get-port';
import { print } from '../../agentkit-cli/output.ts';
import { spawnGuarded } from '../../client/os/guarded-process.ts';
import { type Lock, waitForLock } from '../../client/os/lock.ts';
import { serverFiles, serverFolder } from '../../client/temporal/files.ts';
import { UserError } from '../../domain/errors.ts';
import { AGENTKIT } from '../../harness/agent-process.ts';
import type { Defer } from '../../worker/clean-up.ts';

const AGENT_PORT = 7700;
const MANAGER_PORT = 4717;

export interface Served {
  /** The agent's own API. */
  url: string;
  /** The link that signs a browser in to the manager. */
  signIn: string;
}

interface ServeOptions {
  agent: string;
  env: Record<string, string>;
  /** Demos that run side by side are numbered from 0, and add that to the usual ports. */
  offset: number;
  holding: Lock;
}

/** Starts `agentkit serve` so that it cannot outlive this process. `ready` resolves once the agent is at work. */
export async function serve(
  { agent, env, offset, holding }: ServeOptions,
  defer: Defer,
): Promise<{ ready: Promise<Served>; exited: Promise<string> }> {
  const port = await getPort({ host: '127.0.0.1', port: AGENT_PORT + offset });
  const managerPort = await getPort({ host: '127.0.0.1', port: MANAGER_PORT + offset });
  appendFileSync(join(agent, 'agent.yaml'), `\ninterfaces: { http: { port: ${port} } }\n`);
  const command = [process.execPath, AGENTKIT, 'serve', agent, `--port=${managerPort}`];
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

  const ready = new Promise<Served>((resolve, reject) => {
    let signIn = '';
    createInterface({ input: agentkit.stdout }).on('line', (line) => {
      // The manager's link is printed at the end, and the agent's own would only distract from it.
      const link = /sign in: (\S+)/.exec(line)?.[1];
      if (link) signIn ||= link;
      else print(line);
      if (line.includes('Not running')) reject(new UserError('The example did not start.'));
      if (line.endsWith(' is running.')) resolve({ url: `http://127.0.0.1:${port}`, signIn });
    });
  });
  return { ready, exited: agentkit.exited };
}
