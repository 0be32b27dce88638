import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { mcpServer } from '../mcp/server.ts';
import { serveOnStdio } from '../stdio-agent.ts';

export function mcp(reference: string): Promise<void> {
  return serveOnStdio(reference, 'mcp', async (host) => {
    const server = mcpServer(host);
    server.onerror = (error) => host.log.warn(`A message from the client was dropped: ${error.message}`);
    const gone = new Promise<void>((resolve) => {
      server.onclose = resolve;
      process.stdin.once('end', resolve);
    });
    await server.connect(new StdioServerTransport());
    await gone;
  });
}
