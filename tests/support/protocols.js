import { join } from 'node:path';
import { execa } from 'execa';
import { StdioProcess } from '../../harness/stdio-clients.ts';

export const CLIENTS = join(import.meta.dirname, '../clients/node_modules');
export const GATED = { desk: true, allow: ['mcp__desk__search'], approve: ['mcp__desk__send'] };

/** Gives a function that starts the protocol's command. After each test, all that those wrote must have been JSON-RPC. */
export function useStdio(context, protocol) {
  const started = [];
  afterEach(async () => {
    for (const command of started.splice(0)) {
      await command.hangUp();
      for (const line of command.stdout.split('\n').slice(0, -1)) expect(JSON.parse(line).jsonrpc).toBe('2.0');
    }
  });
  return (agent, env) => {
    started.push(new StdioProcess(protocol, agent.folder, { ...context.sandbox.env, ...env }));
    return started.at(-1);
  };
}

/** Runs one of the pinned clients in the sandbox. */
export function runClient({ sandbox }, name, args) {
  const options = { env: sandbox.env, extendEnv: false, cwd: sandbox.folder, stdin: 'ignore', reject: false };
  return execa(process.execPath, [join(CLIENTS, '.bin', name), ...args], options);
}
