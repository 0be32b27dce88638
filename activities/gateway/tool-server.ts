import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { UserError } from '../../domain/errors.ts';
import type { CallResult } from '../../domain/run/events.ts';
import { VERSION } from '../../domain/version.ts';
import { standInNote } from '../suite/test-agent.ts';
import { explainLinkError, type Link, type LinkOptions, openLink, wasNeverSent } from './link.ts';

const START_TIMEOUT_MS = 120_000;
const START_TRIES = 3;
const CALL_TIMEOUT_MS = 24 * 60 * 60 * 1000;

/** A server that worked before cannot be reached now, which is more likely the network than the agent's definition. */
export class ServerAwayError extends UserError {}

interface Connection {
  client: Client;
  link: Link;
  tools: Tool[];
}

/** One of the agent's MCP servers. It stays warm between runs, and is started again when it is found dead. */
export class ToolServer {
  private connection: Promise<Connection> | undefined;
  private link: Link | undefined;
  private hasWorked = false;
  private closed = false;
  readonly id: string;
  private readonly options: LinkOptions;

  constructor(id: string, options: LinkOptions) {
    this.id = id;
    this.options = options;
  }

  /** Throws a UserError that names the server if it cannot be started. */
  async tools(): Promise<Tool[]> {
    return (await this.connected()).tools;
  }

  /** Rejects if the call went out and no answer came back, so that it may or may not have taken effect. */
  async call(name: string, args: unknown, signal: AbortSignal, mayResend = true): Promise<CallToolResult> {
    const connection = await this.connected().catch((error: Error) => error);
    if (connection instanceof Error) return errorResult(connection.message);
    try {
      const request = { method: 'tools/call', params: { name, arguments: args as Record<string, unknown> } } as const;
      return await connection.client.request(request, CallToolResultSchema, { signal, timeout: CALL_TIMEOUT_MS });
    } catch (error) {
      const answered = error instanceof McpError && !signal.aborted && connection.client.transport !== undefined;
      if (answered && error.code !== ErrorCode.RequestTimeout) return errorResult(error.message);
      if (!signal.aborted) await connection.client.close();
      // As when the server's session has expired overnight.
      if (wasNeverSent(error) && mayResend) return this.call(name, args, signal, false);
      if (wasNeverSent(error))
        return errorResult(
          `The tool server "${this.id}" did not take the call, so nothing was done: ${explainLinkError(error)}`,
        );
      throw new Error(`The tool server "${this.id}" gave no answer: ${explainLinkError(error)}`);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.link?.close();
  }

  private connected(): Promise<Connection> {
    this.connection ??= this.connect();
    return this.connection;
  }

  private async connect(tries = START_TRIES): Promise<Connection> {
    const client = new Client({ name: 'agentkit', version: VERSION });
    const link = openLink(this.options);
    this.link = link;
    const forget = (): void => {
      if (this.link === link) this.connection = undefined;
      void link.close();
    };
    try {
      await client.connect(link.transport, { timeout: START_TIMEOUT_MS });
      const tools = await listTools(client);
      client.onclose = forget;
      this.hasWorked = true;
      return { client, link, tools };
    } catch (error) {
      // A kill from outside says nothing about the agent's definition.
      if (tries > 1 && link.exit()?.startsWith('was ended by SIGKILL') && !this.closed) return this.connect(tries - 1);
      const why = link.exit() ?? `did not connect: ${explainLinkError(error)}`;
      const note = link.exit() ? standInNote(this.options.agent) : '';
      forget();
      throw new (this.hasWorked ? ServerAwayError : UserError)(
        `${note}The tool server "${this.id}" ${why}\nCheck tools.${this.id} in agent.yaml.`,
      );
    }
  }
}

export function textResult({ ok, output }: CallResult): CallToolResult {
  return { content: [{ type: 'text', text: output }], isError: !ok };
}

export function errorResult(output: string): CallToolResult {
  return textResult({ ok: false, output });
}

async function listTools(client: Client): Promise<Tool[]> {
  const tools: Tool[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  const seen = new Set<string | undefined>();
  for (let cursor: string | undefined; !seen.has(cursor);) {
    seen.add(cursor);
    // Not client.listTools(), which compiles every output schema for checks that we leave to the model.
    const page = await client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema);
    tools.push(...page.tools);
    cursor = page.nextCursor;
  }
  return tools;
}
