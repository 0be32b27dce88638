import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { chat } from './wires/chat.ts';
import { messages } from './wires/messages.ts';
import { responses } from './wires/responses.ts';
import type { Wire } from './wires/wire.ts';

/** What the model is asked, boiled down to what a script decides by. */
export interface Asked {
  step: string | undefined;
  /** The message that began this step. */
  message: string;
  /** The latest input in the session. */
  input: string;
  /** Results of the tools called since that message. */
  results: { text: string; isError: boolean }[];
  tools: string[];
  /** What the request was signed with. */
  key: string;
  /** The whole request. */
  body: string;
}

interface Written {
  thinking?: string;
  text?: string;
  /** In place of `text`: written bit by bit, as fast as the pieces come. */
  pieces?: AsyncIterable<string>;
  calls?: { tool: string; input: unknown }[];
}

export type Reply =
  string | Written | { status: number; error: { type: string; message: string }; headers?: Record<string, string> };

/** Undefined falls back to a plain, successful answer for the step. */
export type Script = (asked: Asked) => Reply | undefined | Promise<Reply | undefined>;

export interface ScriptedModel {
  url: string;
  requests: Asked[];
  script: Script;
  close(): Promise<void>;
}

const WIRES: Record<string, Wire> = {
  '/v1/messages': messages,
  '/v1/responses': responses,
  '/v1/chat/completions': chat,
};

const PLAIN_ANSWERS: Record<string, string> = {
  plan: '1. Do the work.',
  check: '{"done": true, "remaining": ""}',
  reflect: 'nothing',
};

/** The providers' APIs on loopback, answered by a script. Each reply costs 1,000 tokens in and 100 out. */
export async function startScriptedModel(script: Script = () => undefined): Promise<ScriptedModel> {
  const server = createServer(async (request, response) => {
    const wire = request.method === 'POST' && WIRES[request.url?.split('?')[0] ?? ''];
    if (!wire) return void response.writeHead(404).end();
    const body = await readText(request).catch(() => undefined);
    if (body === undefined) return;
    const asked = {
      ...understand(wire, body),
      key: String(request.headers['x-api-key'] ?? request.headers.authorization),
    };
    model.requests.push(asked);
    await send(
      response,
      wire,
      (await model.script(asked)) ?? PLAIN_ANSWERS[asked.step ?? ''] ?? 'The work is done.',
      body,
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    script,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  return model;
}

function understand(wire: Wire, body: string): Omit<Asked, 'key'> {
  const { said, tools } = wire.hear(body);
  const texts = said.map((piece) => ('text' in piece ? piece.text : ''));
  const start = texts.findLastIndex((text) => text.startsWith('Step: '));
  const message = texts[start] ?? '';
  const inputs = texts.flatMap((text) => /<(input-\w+)>\n([\s\S]*)\n<\/\1>/.exec(text)?.[2] ?? []);
  return {
    step: /^Step: (\w+)/.exec(message)?.[1],
    message,
    input: inputs.at(-1) ?? '',
    results: said.slice(start + 1).flatMap((piece) => ('result' in piece ? piece.result : [])),
    tools,
    body,
  };
}

async function send(response: ServerResponse, wire: Wire, reply: Reply, request: string): Promise<void> {
  if (typeof reply !== 'string' && 'status' in reply) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify({ type: 'error', error: reply.error }));
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const { text, calls = [], thinking, pieces }: Written = typeof reply === 'string' ? { text: reply } : reply;
  const words = pieces ?? (text === undefined ? undefined : [text]);
  for await (const event of wire.stream({ thinking, words, calls }, request)) {
    const name = typeof event === 'object' && 'type' in event ? `event: ${event.type}\n` : '';
    response.write(`${name}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}
