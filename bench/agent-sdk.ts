import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { Readable } from 'node:stream';
import { systemPrompt } from '../activities/prompts/system.ts';
import { PINNED_CLAUDE } from '../harness/environment.ts';
import { type BaselineOptions, stepByStep } from './baseline.ts';

interface Query extends AsyncIterator<{ type: string; result: string; session_id: string }> {
  close(): void;
}

/**
 * The fastest thing that a user could pick instead: one streaming `query()` of the Claude Agent SDK for the whole run.
 * It gets our own short prompt and tool list, and is not durable. Its clock stops at the last reply, before it exits.
 */
export function agentSdk({ agent, mcpServers, allow, env }: BaselineOptions): (input: string) => Promise<string> {
  const sdk = createRequire(new URL('sdk/', import.meta.url))('@anthropic-ai/claude-agent-sdk');
  const options = {
    pathToClaudeCodeExecutable: PINNED_CLAUDE,
    cwd: agent.workdir,
    env: { ...env, CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' },
    model: agent.spec.model,
    systemPrompt: systemPrompt(agent),
    tools: allow.filter((tool) => !tool.startsWith('mcp__')),
    allowedTools: allow,
    mcpServers,
    strictMcpConfig: true,
    settingSources: [],
  };

  return async (input) => {
    const prompt = new Readable({ objectMode: true, read() {} });
    const query: Query = sdk.query({ prompt, options });
    const run = stepByStep(async (content) => {
      prompt.push({ type: 'user', message: { role: 'user', content }, parent_tool_use_id: null });
      for (;;) {
        const { done, value } = await query.next();
        assert(!done, 'The SDK ended before the step did');
        if (value.type === 'result') return { reply: value.result, session: value.session_id };
      }
    });
    return run(input).finally(() => query.close());
  };
}
