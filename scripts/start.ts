// With arguments, `agentkit run` as the user would type it. With none, the demo.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { UserError } from '../domain/errors.ts';
import { AGENTKIT } from '../harness/agent-process.ts';
import { runDemo } from './demo/demo.ts';

// So that the example starts with no set-up. Nobody knows this value, so its webhook takes nothing until you set one.
process.env.DESK_WEBHOOK_SECRET ??= crypto.randomUUID();
const args = process.argv.slice(2);
try {
  if (args.length > 0) process.exitCode = await runAgent();
  else await runDemo();
} catch (error) {
  console.error(error instanceof UserError ? error.message : error);
  process.exitCode = 1;
}

async function runAgent(): Promise<number> {
  // npm moves to the project's folder, and leaves the one where the user typed the command in INIT_CWD.
  const agentkit = spawn(process.execPath, [AGENTKIT, 'run', ...args], { cwd: process.env.INIT_CWD, stdio: 'inherit' });
  // Ctrl-C reaches agentkit from the terminal. Passed on too, it would count as a second one and cut the stop short.
  process.on('SIGINT', () => {}).on('SIGTERM', () => agentkit.kill());
  const [code] = await once(agentkit, 'exit');
  return code ?? 1;
}
