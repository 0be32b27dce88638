import { execa } from 'execa';
import { systemPrompt } from '../activities/prompts/system.ts';
import { PINNED_CODEX, PINNED_OPENCODE, setUpCodex, setUpOpencode } from '../harness/engines.ts';
import { writeFiles } from '../harness/environment.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { runCli, stepByStep } from './baseline.ts';
import { compare, type Figure } from './figure.ts';
import { type Contest, Workload } from './workload.ts';

/** A whole run through HTTP, against one `codex exec` process for each step. */
export async function codex(sandbox: Sandbox): Promise<Figure[]> {
  const keys = { engine: 'codex', model: 'gpt-5.5' };
  const baseline: Contest['baseline'] = ({ agent, env }) => {
    const servers = Object.entries(agent.spec.tools).flatMap(([id, tool]) =>
      tool.type === 'stdio'
        ? [
            [
              id,
              {
                command: tool.command,
                args: tool.args,
                required: true,
                default_tools_approval_mode: 'approve',
                omit_tools_from: ['deferred'],
              },
            ],
          ]
        : [],
    );
    setUpCodex(sandbox, {
      model: keys.model,
      developer_instructions: systemPrompt(agent),
      mcp_servers: Object.fromEntries(servers),
      // Otherwise each process would first wait for the machine's login shell, which agentkit's does not.
      features: { plugins: false, apps: false, shell_snapshot: false },
    });
    return stepByStep(async (message, session) => {
      const args = ['exec', '--json', '--skip-git-repo-check', ...(session ? ['resume', session] : []), '-'];
      const events = jsonLines(await codexTurn(args, message, agent.workdir, env));
      return {
        reply: events.findLast(({ item }) => item?.text)?.item?.text ?? '',
        session: events[0]?.thread_id ?? '',
      };
    });
  };
  setUpCodex(sandbox);
  return measure('Codex', await Workload.start(sandbox, { keys, baseline }), 15, 2);
}

/** The same against one `opencode run` process for each step. */
export async function opencode(sandbox: Sandbox): Promise<Figure[]> {
  const keys = { engine: 'acp:opencode', model: 'scripted/model' };
  const baseline: Contest['baseline'] = ({ agent, env }) => {
    const servers = Object.entries(agent.spec.tools).flatMap(([id, tool]) =>
      tool.type === 'stdio' ? [[id, { type: 'local', command: [tool.command, ...tool.args] }]] : [],
    );
    setUpOpencode(sandbox, { mcp: Object.fromEntries(servers), agent: { title: { disable: true } }, snapshot: false });
    const own = { ...env, npm_config_offline: 'true', OPENCODE_DISABLE_LSP_DOWNLOAD: '1' };
    writeFiles(agent.workdir, { 'AGENTS.md': systemPrompt(agent) });
    return stepByStep(async (message, session) => {
      const args = ['run', '--pure', '--format=json', ...(session ? [`--session=${session}`] : [])];
      const events = jsonLines(await runCli(PINNED_OPENCODE, args, message, agent, own));
      return {
        reply: events.findLast(({ part }) => part?.text)?.part?.text ?? '',
        session: events[0]?.sessionID ?? '',
      };
    });
  };
  setUpOpencode(sandbox);
  return measure('opencode', await Workload.start(sandbox, { keys, baseline, pauseMs: 6000 }), 5);
}

/** Ends Codex once its turn is complete. It would otherwise idle for two seconds over its MCP server, and flatter us. */
async function codexTurn(args: string[], input: string, cwd: string, env: Record<string, string>): Promise<string> {
  const child = execa(PINNED_CODEX, args, { input, cwd, env, extendEnv: false, reject: false, stderr: 'ignore' });
  for await (const line of child) if (JSON.parse(line).type === 'turn.completed') child.kill('SIGKILL');
  return (await child).stdout;
}

async function measure(engine: string, workload: Workload, runs: number, target?: number): Promise<Figure[]> {
  const latencies = await workload.interleave(runs, (side) => workload.run(side));
  const bytes = workload.verify();
  return [
    compare(`Median latency of a run on ${engine}, ms`, latencies, { better: 'lower', target }),
    compare(`Bytes sent to the model in a run on ${engine}`, bytes, { better: 'lower' }),
  ];
}

/** What we read of either CLI's output. */
interface Line {
  thread_id?: string;
  item?: { text?: string };
  sessionID?: string;
  part?: { text?: string };
}

function jsonLines(output: string): Line[] {
  return output.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}
