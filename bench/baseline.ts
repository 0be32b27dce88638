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

interface BaselineOptions {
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

  async function step(message: string, session?: string): Promise<{ result: string; session_id: string }> {
    const args = session ? [...flags, `--resume=${session}`] : flags;
    const finished = promisify(execFile)(PINNED_CLAUDE, args, {
      cwd: agent.workdir,
      env: { ...env, CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' },
    });
    finished.child.stdin?.end(message);
    return JSON.parse((await finished).stdout);
  }

  return async (input) => {
    const t = new Date().toISOString();
    const context = briefing([{ type: 'start', t, input, source: 'api', conversation: null }], '', []);
    let session: string | undefined;
    let reply = '';
    for (const task of TASKS) {
      const { result, session_id } = await step(stepMessage(task, session ? '' : context, []), session);
      session = session_id;
      if (task.step === 'act') reply = result;
    }
    return reply;
  };
}
