import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { type ClientApp, type ClientContext, ndJsonStream } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { AGENTKIT } from './agent-process.ts';

/** `agentkit acp` or `agentkit mcp`, with its stdin held open as a client holds it. */
export class StdioProcess {
  stderr = '';
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<number | null>;
  private readonly written: Buffer[] = [];

  constructor(protocol: 'acp' | 'mcp', agent: string | { executable: string }, env: Record<string, string>) {
    this.child =
      typeof agent === 'string'
        ? spawn(process.execPath, [AGENTKIT, protocol, agent], { env })
        : spawn(agent.executable, [protocol], { env });
    this.child.stdin.on('error', () => {});
    this.child.stdout.on('data', (chunk: Buffer) => this.written.push(chunk));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text;
    });
    this.exited = once(this.child, 'close').then(([code]) => code);
  }

  get stdout(): string {
    return Buffer.concat(this.written).toString();
  }

  acp(app: ClientApp): ClientContext {
    return app.connect(ndJsonStream(Writable.toWeb(this.child.stdin), Readable.toWeb(this.child.stdout))).agent;
  }

  async mcp(): Promise<Client> {
    const client = new Client({ name: 'harness', version: '1.0.0' });
    // The SDK's client transport spawns for itself. This one takes any two streams.
    await client.connect(new StdioServerTransport(this.child.stdout, this.child.stdin));
    return client;
  }

  hangUp(): Promise<number | null> {
    this.child.stdin.end();
    return this.exited;
  }
}
