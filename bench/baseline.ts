import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { briefing } from '../activities/prompts/briefing.ts';
import { stepMessage } from '../activities/prompts/steps.ts';
import { systemPrompt } from '../activities/prompts/system.ts';
import type { Agent } from '../client/agent/load.ts';
import type { Task } from '../domain/run/activities.ts';
import { PINNED_CLAUDE } from '../harness/environment.ts';

const TASKS: Task[] = [
  { step: 'plan' },
  { step: 'act' },
  { step: 'check' },
  { step: 'reflect', ending: { status: 'done' } },
];

export interface BaselineOptions {
  agent: Agent;
  mcpServers: object;
  allow: string[];
  env: Record<string, string>;
}

/**
 * The plain way to run the same loop: one `claude -p` for each step, resuming one session, with our own prompts. It pays
 * for no HTTP, no Temporal and no log. The function returned does one run, and gives the act step's reply.
 */
export function baseline({ agent, mcpServers, allow, env }: BaselineOptions): (input: string) => Promise<string> {
  const flags = [
    '--print',
    '--output-format=json',
    '--setting-sources=',
    '--strict-mcp-config',
    `--model=${agent.spec.model}`,
    `--append-system-prompt=${systemPrompt(agent)}`,
    `--mcp-config=${JSON.stringify({ mcpServers })}`,
    `--allowedTools=${allow.join(',')}`,
  ];

  return stepByStep(async (message, session) => {
    const args = session ? [...flags, `--resume=${session}`] : flags;
    const output = await runCli(PINNED_CLAUDE, args, message, agent, { ...env, CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' });
    const { result, session_id } = JSON.parse(output);
    return { reply: result, session: session_id };
  });
}

export async function runCli(
  program: string,
  args: string[],
  message: string,
  agent: Agent,
  env: Record<string, string>,
): Promise<string> {
  const finished = promisify(execFile)(program, args, { cwd: agent.workdir, env });
  finished.child.stdin?.end(message);
  return (await finished).stdout;
}

export function stepByStep(
  step: (message: string, session?: string) => Promise<{ reply: string; session: string }>,
): (input: string) => Promise<string> {
  return async (input) => {
    const t = new Date().toISOString();
    const context = briefing([{ type: 'start', t, input, source: 'api', conversation: null }], '', []);
    let session: string | undefined;
    let reply = '';
    for (const task of TASKS) {
      const taken = await step(stepMessage(task, session ? '' : context, []), session);
      session = taken.session;
      if (task.step === 'act') reply = taken.reply;
    }
    return reply;
  };
}
