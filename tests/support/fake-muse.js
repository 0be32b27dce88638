// Stands in for `muse serve`, which cannot be installed for the tests. Its frames follow the types in @muse-code/sdk.
// Like the real host, it keeps sessions on disk, calls MCP servers and asks a model: here the scripted one at argv[2].
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const { XDG_CONFIG_HOME, XDG_DATA_HOME, FAKE_MUSE_IGNORES_FLAGS } = process.env;
const sessions = join(XDG_DATA_HOME, 'muse/sessions');
const configured = (name) => {
  const file = join(XDG_CONFIG_HOME, 'muse', name);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
};
const send = (frame) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...frame })}\n`);
const tools = new Map();
const decisions = new Map();
let session;
let instructions;
let cancel;

const methods = {
  initialize: ({ capabilities }) => ({
    grantedCapabilities: capabilities.requestedCapabilities,
    schema: { fingerprint: 'fake' },
    sessionDurability: 'durable',
  }),
  'session/start': ({ config }) => open({ sessionId: randomUUID(), messages: [], cursor: 0, usd: 0 }, config),
  'session/resume'({ sessionId, config }) {
    if (!existsSync(join(sessions, sessionId))) throw new Error('sessionNotFound');
    return open(JSON.parse(readFileSync(join(sessions, sessionId), 'utf8')), config);
  },
  'turn/start'({ commandId, input }) {
    setImmediate(() => takeTurn(commandId, input[0].text));
    return { status: 'accepted', disposition: 'started', startedNewTurn: true, turnId: commandId };
  },
  'turn/cancel'({ turnId }) {
    cancel.abort();
    return { status: 'accepted', turnId };
  },
  'approval/decide'({ approvalId, choiceId }) {
    decisions.get(approvalId)(choiceId);
    return { status: 'accepted', approvalId, terminal: true };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  try {
    send({ id, result: { commandId: params.commandId, ...(await methods[method](params)) } });
  } catch ({ message }) {
    send({ id, error: { code: -32020, message, data: { kind: message } } });
  }
});

async function open(stored, { developerPrompt, mcpServers }) {
  session = stored;
  instructions = [developerPrompt, configured('settings.json').rules].join('\n');
  for (const [server, { url, headers }] of Object.entries(mcpServers)) {
    const client = new Client({ name: 'fake-muse', version: '1' });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
    for (const { name } of (await client.listTools()).tools) tools.set(`${server}_${name}`, { client, server, name });
  }
  const history = { mode: 'none', items: null, snapshot: null };
  const { sessionId, cursor } = session;
  return { session: { sessionId, activeTurnId: null }, viewCursor: `v:${cursor}`, history, pendingRequests: [] };
}

function notify(method, params) {
  const viewCursor = `v:${++session.cursor}`;
  mkdirSync(sessions, { recursive: true });
  writeFileSync(join(sessions, session.sessionId), JSON.stringify(session));
  send({ method, params: { sessionId: session.sessionId, viewCursor, ...params } });
}

async function takeTurn(turnId, text) {
  cancel = new AbortController();
  const end = (terminal, error) => notify('turn/completed', { turnId, terminal, error });
  session.messages.push({ role: 'user', content: text });
  notify('turn/started', { turnId, commandId: turnId });
  try {
    for (;;) {
      const response = await askModel();
      if (!response.ok) return end('failed', await errorIn(response));
      const tool_calls = await relay(turnId, response);
      session.usd += 0.0045;
      notify('session/tokenUsage', {
        turnId,
        totalTokens: 1100,
        cumulative: { cost: { usd: session.usd, partial: false } },
      });
      if (tool_calls.length === 0) return end('completed');
      for (const call of tool_calls) await callTool(turnId, call.function);
    }
  } catch (error) {
    if (!cancel.signal.aborted) throw error;
    end('cancelled');
  }
}

function askModel() {
  return fetch(`${process.argv[2]}/v1/chat/completions`, {
    method: 'POST',
    signal: cancel.signal,
    headers: { authorization: `Bearer ${configured('auth.json').key}` },
    body: JSON.stringify({
      messages: [{ role: 'system', content: instructions }, ...session.messages],
      tools: [...tools.keys()].map((name) => ({ function: { name } })),
    }),
  });
}

async function errorIn(response) {
  const { status } = response;
  const { message } = (await response.json()).error;
  return { kind: status === 401 ? 'authRequired' : 'modelError', message, retryable: status === 429 || status >= 500 };
}

/** Passes the model's reply on as it comes, and gives its calls. */
async function relay(turnId, response) {
  let message;
  let content = '';
  for await (const line of createInterface({ input: Readable.fromWeb(response.body) })) {
    const delta = line.startsWith('data: {') ? JSON.parse(line.slice('data: '.length)).choices[0].delta : {};
    if (delta.reasoning_content)
      startItem({ turnId, kind: 'reasoning' }).complete({ summary: [delta.reasoning_content] });
    if (delta.content) {
      message ??= startItem({ turnId, kind: 'agentMessage', text: '' });
      content += delta.content;
      notify('item/delta', { itemId: message.itemId, field: 'text', delta: delta.content });
    }
    if (!delta.tool_calls) continue;
    session.messages.push({ role: 'assistant', content });
    message?.complete({ text: content });
    return delta.tool_calls;
  }
}

function startItem(fields) {
  const item = { itemId: randomUUID(), revision: 1, status: 'inProgress', ...fields };
  notify('item/started', { item });
  const complete = (more) => notify('item/completed', { item: { ...item, revision: 2, status: 'completed', ...more } });
  return { itemId: item.itemId, complete };
}

async function callTool(turnId, { name, arguments: rawArgs }) {
  const served = tools.get(name);
  const toolName = served ? `mcp__${served.server}__${served.name}` : name;
  const { itemId, complete } = startItem({ turnId, kind: 'toolCall', tool: toolName });
  const allowed = FAKE_MUSE_IGNORES_FLAGS || (await approval({ turnId, itemId, toolName, rawArgs })) === 'yes';
  const call = { name: served?.name, arguments: JSON.parse(rawArgs) };
  const result = allowed && (await served?.client.callTool(call, undefined, { signal: cancel.signal }));
  session.messages.push({ role: 'tool', content: result?.content ?? (allowed ? 'Done.' : 'Denied.') });
  complete({ status: allowed ? 'completed' : 'rejected' });
}

function approval(request) {
  const approvalId = randomUUID();
  notify('approval/requested', {
    ...request,
    approvalId,
    subject: { kind: 'tool' },
    currentRequirementId: { approvalId, sourceIndex: 0 },
    availableChoices: [
      { choiceId: 'yes', decision: 'approved', label: 'Allow', scope: 'once' },
      { choiceId: 'no', decision: 'denied', label: 'Deny', scope: 'once' },
    ],
  });
  return new Promise((resolve) => decisions.set(approvalId, resolve));
}
