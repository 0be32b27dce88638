// An MCP server whose every call leaves one file in the folder that its argument names, as `mktemp` would.
// The MCP SDK is left out because it takes several times as long to load, and this is restarted hundreds of times.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { JSONRPCServer } from 'json-rpc-2.0';

/** Before and after the effect, so that a kill can fall on either side of it. */
const DAWDLE_MS = 40;
const inputSchema = { type: 'object', properties: { subject: { type: 'string' } } };

const server = new JSONRPCServer();
server.addMethod('initialize', ({ protocolVersion }) => ({
  protocolVersion,
  serverInfo: { name: 'counter', version: '1' },
  capabilities: { tools: {} },
}));
server.addMethod('tools/list', () => ({ tools: ['note', 'pay', 'wipe'].map((name) => ({ name, inputSchema })) }));
server.addMethod('tools/call', async ({ arguments: { subject } }) => {
  await sleep(DAWDLE_MS);
  await writeFile(join(process.argv[2], `${subject}.${randomUUID()}`), '');
  await sleep(DAWDLE_MS);
  return { content: [{ type: 'text', text: `Done: ${subject}` }] };
});

createInterface({ input: process.stdin }).on('line', async (request) => {
  const response = await server.receiveJSON(request);
  if (response) console.log(JSON.stringify(response));
});
