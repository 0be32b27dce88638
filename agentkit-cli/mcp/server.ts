import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { AgentSpec } from '../../domain/agent/spec.ts';
import { UserError } from '../../domain/errors.ts';
import { describeEvent, describeResult } from '../../domain/run/describe.ts';
import { VERSION } from '../../domain/version.ts';
import type { StdioAgent } from '../stdio-agent.ts';

const PROGRESS_WIDTH = 200;

/** The agent as one tool. Nothing here answers a card: the caller is taken to be another agent. */
export function mcpServer(host: StdioAgent): Server {
  const { name, title } = host.agent.spec;
  const tool = toolFor(host.agent.spec);
  // Not McpServer, which reports a wrong tool name as a tool's failure.
  const server = new Server({ name, title, version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [tool] }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    if (params.name !== tool.name) {
      throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}". The one tool is ${tool.name}.`);
    }
    const input = params.arguments?.task;
    if (typeof input !== 'string' || !input.trim()) return reply('Give the work to do as text, in "task".', true);

    const cancelling = new AbortController();
    // The SDK also aborts its handlers when the connection closes, and forgets the transport just after.
    const cancelIfAsked = (): void => queueMicrotask(() => server.transport && cancelling.abort());
    if (signal.aborted) cancelIfAsked();
    else signal.addEventListener('abort', cancelIfAsked);

    const progressToken = params._meta?.progressToken;
    let progress = 0;
    let message = 'queued';
    const report = (): void => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      sendNotification({ method: 'notifications/progress', params }).catch(() => {});
    };
    try {
      const run = await host.see(
        { input, source: 'mcp', conversation: null },
        {
          cancelled: cancelling.signal,
          client: `MCP client ${server.getClientVersion()?.name ?? 'without a name'}`,
          onPulse: report,
          onEvent(event) {
            const line = event.type !== 'end' && describeEvent(event, PROGRESS_WIDTH)?.trim();
            if (!line) return;
            message = line;
            report();
          },
        },
      );
      const _meta = { agentkit: { run: run.id, status: run.status } };
      return { ...reply(describeResult(run), run.status !== 'done'), _meta };
    } catch (error) {
      if (error instanceof UserError) return reply(error.message, true);
      throw error;
    }
  });
  return server;
}

function toolFor({ name, title, description, goal }: AgentSpec): Tool {
  return {
    name: `ask_${name.replaceAll('-', '_')}`,
    description: `${title}: ${description || goal}`,
    inputSchema: {
      type: 'object',
      properties: { task: { type: 'string', description: 'The work to do, with all that the agent needs to know.' } },
      required: ['task'],
    },
  };
}

function reply(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: 'text', text }], isError };
}
