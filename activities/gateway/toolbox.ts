import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Agent } from '../../client/agent/load.ts';
import { followPolicy } from '../../client/agent/policy.ts';
import type { Lock } from '../../client/os/lock.ts';
import type { Mask } from '../../domain/agent/mask.ts';
import { messageOf } from '../../domain/errors.ts';
import { type Call, mayPermit, type Policy } from '../../domain/policy/policy.ts';
import { BUILT_IN_TOOLS, mcpToolName } from '../../domain/policy/rule.ts';
import type { CallResult } from '../../domain/run/events.ts';
import type { Engine } from '../engines/engine.ts';
import { signInFiles } from '../engines/index.ts';
import { baseEnvironment } from '../environment.ts';
import { LONGEST_OUTPUT, withinLimit } from './built-ins/built-in.ts';
import { BuiltInServer } from './built-ins/serve.ts';
import type { Catalog } from './gateway.ts';
import { ToolServer } from './tool-server.ts';

export const TOO_LONG = 'The result is too long to show. If you need the rest, use a call that reads less at a time.';

export interface FoundTool {
  call: Call;
  inputSchema: object;
  /** Rejects only when the call went out and no answer came back. */
  invoke(args: unknown, signal: AbortSignal): Promise<CallToolResult>;
}

/** An agent's tools and the policy over them. Nothing that leaves it holds a secret. */
export class Toolbox {
  readonly builtIns: string[];
  readonly served: BuiltInServer;
  private readonly currentPolicy: () => Policy;
  private readonly servers: Map<string, ToolServer>;
  private readonly mask: Mask;

  constructor(agent: Agent, engine: Engine, holding: Lock, mask: Mask) {
    this.mask = mask;
    const secrets = engine.secrets?.(agent);
    this.currentPolicy = followPolicy(agent, signInFiles(agent));
    const { policy } = this;
    this.builtIns = BUILT_IN_TOOLS.filter((tool) => mayPermit(policy, tool));
    const forCommands = Object.entries(agent.spec.env).filter(([name]) => !secrets?.variables.test(name));
    const env = { ...baseEnvironment(), ...Object.fromEntries(forCommands) };
    const served = engine.ownTools === 'replaced' ? this.builtIns : [];
    this.served = new BuiltInServer(served, () => ({ places: this.policy.places, env, holding }));
    this.servers = new Map(
      Object.entries(agent.spec.tools).map(([id, spec]) => [id, new ToolServer(id, { spec, agent, holding })]),
    );
  }

  get policy(): Policy {
    return this.currentPolicy();
  }

  /** Throws a UserError that names a server that cannot be started. */
  async ready(): Promise<void> {
    await Promise.all([...this.servers.values()].map((server) => server.tools()));
  }

  /** Only what the policy could permit: a tool that the model never hears of costs no tokens. */
  catalog(): Catalog {
    const { policy } = this;
    const offered = async (server: ToolServer): Promise<Tool[]> =>
      (await server.tools())
        .filter((tool) => mayPermit(policy, mcpToolName(server.id, tool.name)))
        // A replayed or refused call answers in text alone, which an output schema would make the engine reject.
        .map(({ outputSchema: _outputSchema, ...tool }) => this.mask(tool));
    return Object.fromEntries([...this.servers].map(([id, server]) => [id, () => offered(server)]));
  }

  /** `fullName` is as rules have it, such as mcp__jira__search. */
  async find(fullName: string): Promise<FoundTool> {
    const server = [...this.servers.values()].find(({ id }) => fullName.startsWith(mcpToolName(id, '')));
    const tools = await server?.tools().catch(this.rethrowMasked);
    const tool = server && tools?.find(({ name }) => mcpToolName(server.id, name) === fullName);
    if (!tool) throw new Error(`There is no tool named ${fullName}.`);
    return {
      call: { kind: 'mcp', tool: fullName, readOnly: tool.annotations?.readOnlyHint === true },
      inputSchema: tool.inputSchema,
      invoke: (args, signal) => server.call(tool.name, args, signal).then(this.mask, this.rethrowMasked),
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.servers.values()].map((server) => server.close()));
  }

  private readonly rethrowMasked = (error: unknown): never => {
    throw new Error(this.mask(messageOf(error)));
  };
}

export function outputOf({ content, structuredContent, isError }: CallToolResult): CallResult {
  const text = content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
  return { ok: !isError, output: text || JSON.stringify(structuredContent ?? {}) };
}

/** Claude Code would put a longer result in a file that the policy keeps from the model, and show none of it. */
export function forModel(result: CallToolResult): CallToolResult {
  const { content, structuredContent = {}, isError } = result;
  const { output } = outputOf(result);
  if (Math.max(output.length, JSON.stringify(structuredContent).length) <= LONGEST_OUTPUT) return result;
  const others = content.filter(({ type }) => type !== 'text');
  return { content: [{ type: 'text', text: withinLimit(output, TOO_LONG) }, ...others], isError };
}
