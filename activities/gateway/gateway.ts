import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { VERSION } from '../../domain/version.ts';
import type { GatewayAccess } from '../engines/engine.ts';
import { errorResult } from './tool-server.ts';

export interface GatewayCalls {
  callTool(server: string, name: string, args: unknown): Promise<CallToolResult>;
}

/** One engine process's way in. It can list tools at any time, and call them only while it is served. */
export interface Pass {
  access: GatewayAccess;
  serve<T>(calls: GatewayCalls, turn: () => Promise<T>): Promise<T>;
  revoke(): void;
}

/** The tools that the model is offered, by server id. */
export type Catalog = Record<string, () => Promise<Tool[]>>;

/** The MCP server between an agent's engine and its tools, on loopback. */
export class Gateway {
  private readonly passes = new Map<string, { calls?: GatewayCalls }>();
  // Each request gets an MCP server of its own, and each of those would otherwise build one of these.
  private readonly jsonSchemaValidator = new AjvJsonSchemaValidator();
  private readonly http = createServer((request, response) => {
    this.handle(request, response).catch(() => response.destroy());
  });
  private readonly catalog: Catalog;

  private constructor(catalog: Catalog) {
    this.catalog = catalog;
  }

  static async open(catalog: Catalog): Promise<Gateway> {
    const gateway = new Gateway(catalog);
    // The engine thinks for minutes between calls, and must not race a socket that is just closing.
    gateway.http.keepAliveTimeout = 0;
    await once(gateway.http.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  issuePass(): Pass {
    const token = randomBytes(32).toString('base64url');
    const holder: { calls?: GatewayCalls } = {};
    this.passes.set(`Bearer ${token}`, holder);
    const { port } = this.http.address() as AddressInfo;
    const urls = Object.fromEntries(Object.keys(this.catalog).map((id) => [id, `http://127.0.0.1:${port}/${id}`]));
    return {
      access: { urls, token },
      async serve(calls, turn) {
        holder.calls = calls;
        try {
          return await turn();
        } finally {
          holder.calls = undefined;
        }
      },
      revoke: () => void this.passes.delete(`Bearer ${token}`),
    };
  }

  close(): void {
    this.http.close().closeAllConnections();
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const holder = this.passes.get(request.headers.authorization ?? '');
    const id = request.url?.slice(1) ?? '';
    const tools = Object.hasOwn(this.catalog, id) ? this.catalog[id] : undefined;
    if (!holder) return void response.writeHead(401).end();
    if (!tools) return void response.writeHead(404).end();
    if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();

    const server = new Server(
      { name: id, version: VERSION },
      { capabilities: { tools: {} }, jsonSchemaValidator: this.jsonSchemaValidator },
    );
    server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await tools() }));
    server.setRequestHandler(
      CallToolRequestSchema,
      ({ params }) =>
        holder.calls?.callTool(id, params.name, params.arguments ?? {}) ?? errorResult('No step is under way.'),
    );
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.once('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }
}
