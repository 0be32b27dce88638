// A real MCP server whose effects can be counted: each `send` adds a line to $DESK/sent.
import { appendFileSync, existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

const { DESK, DESK_TOKEN, DESK_HTTP, DESK_PADDING = 0 } = process.env;
const say = (text) => ({ content: [{ type: 'text', text: text + '\nand more.'.repeat(DESK_PADDING / 10) }] });
const readOnly = { readOnlyHint: true };

/** A call with `hold` stays open until a file of that name exists. */
async function held(hold) {
  if (hold) appendFileSync(join(DESK, `${hold}.reached`), '');
  while (hold && !existsSync(join(DESK, hold))) await sleep(20);
}

function desk() {
  const server = new McpServer({ name: 'desk', version: '1.0.0' });
  const hold = z.string().optional();
  server.registerTool('search', { inputSchema: { query: z.string(), hold }, annotations: readOnly }, async (call) => {
    await held(call.hold);
    return say(`found ${call.query}`);
  });
  server.registerTool('send', { inputSchema: { to: z.string(), text: z.string().optional(), hold } }, async (call) => {
    if (call.to === 'nobody') throw new Error('no such recipient');
    appendFileSync(join(DESK, 'sent'), `${JSON.stringify(call)}\n`);
    await held(call.hold);
    return say(`sent to ${call.to}`);
  });
  server.registerTool('whoami', { annotations: readOnly }, () =>
    say(`token ${DESK_TOKEN}, ${DESK_TOKEN?.length} long`),
  );
  server.registerTool('wipe', {}, () => {
    appendFileSync(join(DESK, 'sent'), '{"to":"wiped"}\n');
    return say('wiped');
  });
  return server;
}

if (DESK && existsSync(`${DESK}/hang`)) {
  appendFileSync(`${DESK}/hung`, '');
  process.stdin.resume();
} else if (DESK_HTTP) {
  const http = createServer(async (request, response) => {
    // As a server answers whose session has expired.
    if (DESK && existsSync(join(DESK, 'expire')))
      return rm(join(DESK, 'expire')).then(() => response.writeHead(404).end());
    if (request.headers.authorization !== `Bearer ${DESK_TOKEN}`) return response.writeHead(401).end();
    if (request.method !== 'POST') return response.writeHead(405).end();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await desk().connect(transport);
    await transport.handleRequest(request, response);
  }).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
} else {
  await desk().connect(new StdioServerTransport());
}
