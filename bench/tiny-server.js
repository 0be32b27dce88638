// An MCP server with one tool, which adds a line to the file named by its argument. It uses no SDK, because the
// baseline starts it for every step, and the time to load one would count against the baseline alone.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const tool = {
  name: 'record',
  description: 'Records a note.',
  inputSchema: { type: 'object', properties: { note: { type: 'string' } }, required: ['note'] },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [tool] }),
  'tools/call': ({ arguments: { note } }) => {
    appendFileSync(process.argv[2], `${note}\n`);
    return { content: [{ type: 'text', text: `Recorded ${note}` }] };
  },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
});
